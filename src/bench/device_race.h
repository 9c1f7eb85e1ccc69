/* A race on data that starts and ends on a device. */
#ifndef TRIFLAME_BENCH_DEVICE_RACE_H
#define TRIFLAME_BENCH_DEVICE_RACE_H

#include "bench/race.h"
#include "bench/stock.h"

/* On the stock's current workload. Each contender's last result is checked. */
Outcome race_on_device(const Lineup *lineup, const Stock *stock, unsigned repeats);

#endif
