/* Fits prices to times, and judges the choices that they lead to. */
#pragma once

#include "cli/tune/trial.h"

/* A price stays near its `prior` unless the times say otherwise. */
price_list fitted_prices(const trial *trials, int count, const price_list *prior);

/* How much longer the chosen candidate takes than the best that was timed, as a share. */
typedef struct {
    double mean, worst;
} regret;

regret regret_of(const trial *trials, int count, const price_list *prices);
