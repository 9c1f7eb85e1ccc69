/*
 * The test of a direct link between two devices. A driver may offer a link that corrupts data and
 * reports no error, or one that is slower than a copy through the host.
 */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_PEERS_H
#define TRIFLAME_SUPERMATRIX_DEVICE_PEERS_H

#include "supermatrix/device/device.h"

/* Copies a pattern both ways between devices that have started and have no tasks. Needs no lock. */
PeerLink pair_devices(Device *device, Device *other);

#endif
