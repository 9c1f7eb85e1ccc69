/* The program and the shared libraries that the process has loaded, in any scope. */
#ifndef TRIFLAME_BASE_LOADED_H
#define TRIFLAME_BASE_LOADED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct LoadedObject {
    void *handle;         /* for dlsym, and then dlclose; NULL if the object has none */
    uintptr_t start, end; /* of its addresses */
    bool is_private_copy; /* It has a name of the form that load_private_copy gives. */
} LoadedObject;

/* They are numbered from 0, which is the program. False if there is none with this number. */
bool open_loaded_object(unsigned number, LoadedObject *object);
void close_loaded_object(LoadedObject object);

/* This count grows whenever the process loads an object. */
uint64_t objects_ever_loaded(void);

/* dlsym that takes a NULL handle for an empty scope, and leaves no error for dlerror to find. */
void *find_symbol(void *handle, const char *name);

#endif
