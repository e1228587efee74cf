/* Gradient descent on the prices' logarithms, which keeps them positive, by Adam (Kingma and Ba,
 * arXiv:1412.6980). The loss is on the logarithm of each time, and on the choices. */
#include "cli/tune/fit.h"

#include "cli/random.h"
#include "cuda/plan/cost/profile.h"

enum { PRICES = sizeof(price_list) / sizeof(float), STEPS = 4000, TRIALS_PER_STEP = 32 };

typedef union {
    price_list list;
    float each[PRICES];
} price_vector;

/* Adds `weight` times the derivative of the time by each price's logarithm. */
static void add_gradient(price_list *gradient, const price_list *list, const candidate *c,
                         double weight) {
    for (const rated_launch *launch = c->launches; launch < c->launches + c->launch_count;
         launch++) {
        const kernel_prices *prices = &list->of[launch->class];
        kernel_prices *sum = &gradient->of[launch->class];
        float norm = (float)overlapped_seconds(prices, launch) + 1e-12F,
              scale = (float)weight * launch->times;
        for (int kind = 0; kind < COUNT_KINDS; kind++) {
            float share = prices->overlapped[kind] * launch->seconds[kind] / norm;
            sum->added[kind] += scale * prices->added[kind] * launch->seconds[kind];
            sum->overlapped[kind] += scale * norm * share * share * (share * share);
        }
    }
}

/* A trial's predictions, and the loss's slope by the logarithm of each. */
typedef struct {
    double best, best_predicted;
    double predicted[MOST_TIMED], slope[MOST_TIMED];
} forecast;

/* A choice depends only on the candidates that are, or seem, near the best; and not on an error
 * that all of a product's candidates share. So the others weigh less, and most of that error is
 * forgiven. */
static void add_slopes_of_errors(forecast *f, const trial *t) {
    const double forgiven = 0.85, outlier = 0.08, least_weight = 0.02;
    double error[MOST_TIMED], weight[MOST_TIMED], total = 0, shared_error = 0;
    for (int i = 0; i < t->count; i++) {
        double seconds = t->candidates[i].seconds;
        double nearness = fmax(f->best / seconds, f->best_predicted / f->predicted[i]);
        weight[i] = pow(nearness, 6) + least_weight;
        error[i] = log(f->predicted[i] / seconds);
        total += weight[i];
        shared_error += weight[i] * error[i];
    }
    for (int i = 0; i < t->count; i++) {
        double rest = error[i] - forgiven * shared_error / total;
        f->slope[i] += weight[i] / sqrt(total) * rest / sqrt(1 + fabs(rest) / outlier);
    }
}

/* The choice itself has no slope, so this is the regret of a lottery that favours the quicker
 * predictions. */
static void add_slopes_of_regret(forecast *f, const trial *t) {
    const double weight = 3, sharpness = 30, outlier = 0.7;
    double chance[MOST_TIMED], loss[MOST_TIMED], total = 0, expected = 0;
    for (int i = 0; i < t->count; i++) {
        double excess = fmin(log(t->candidates[i].seconds / f->best), outlier);
        loss[i] = excess * (1 + excess);
        chance[i] = pow(f->best_predicted / f->predicted[i], sharpness);
        total += chance[i];
        expected += chance[i] * loss[i];
    }
    for (int i = 0; i < t->count; i++)
        f->slope[i] += weight * chance[i] / total * (expected / total - loss[i]);
}

static void add_trial(price_list *gradient, const price_list *prices, const trial *t) {
    forecast f = {.best = INFINITY, .best_predicted = INFINITY};
    for (int i = 0; i < t->count; i++) {
        f.predicted[i] = predicted_seconds(prices, &t->candidates[i].counted);
        f.best = fmin(f.best, t->candidates[i].seconds);
        f.best_predicted = fmin(f.best_predicted, f.predicted[i]);
    }
    add_slopes_of_errors(&f, t);
    add_slopes_of_regret(&f, t);
    for (int i = 0; i < t->count; i++)
        add_gradient(gradient, prices, &t->candidates[i].counted, f.slope[i] / f.predicted[i]);
}

/* A price that has sunk to nothing has no slope either, and would never rise again. */
static price_vector revived(const price_list *prior) {
    const float least_share = 0.05F;
    price_vector prices = {*prior}, unfitted = {datasheet_prices()};
    for (int i = 0; i < PRICES; i++)
        prices.each[i] = fmaxf(prices.each[i], least_share * unfitted.each[i]);
    return prices;
}

/* Where FP64 is quick, these would stand in for whatever else grows with the terms, and then
 * mislead the GPUs where it is slow. */
static void keep_plain_arithmetic_near_its_rate(price_list *list) {
    const float most_added = 1.2F, most_overlapped = 2.7F;
    for (kernel_prices *p = list->of; p < list->of + KERNEL_CLASSES; p++) {
        p->added[PLAIN_OPERATIONS] = fminf(p->added[PLAIN_OPERATIONS], most_added);
        p->overlapped[PLAIN_OPERATIONS] = fminf(p->overlapped[PLAIN_OPERATIONS], most_overlapped);
    }
}

price_list fitted_prices(const trial *trials, int count, const price_list *prior) {
    const float first_rate = 0.06F, pull = 0.004F * TRIALS_PER_STEP / (float)count;
    price_vector start = revived(prior), now = start, mean = {0}, square = {0};
    generator dice = {0};
    for (int step = 0; step < STEPS; step++) {
        price_vector gradient = {0};
        for (int i = 0; i < TRIALS_PER_STEP; i++)
            add_trial(&gradient.list, &now.list, &trials[draw_between(&dice, 0, count - 1)]);
        float rate = first_rate * (float)(STEPS - step) / STEPS,
              unbias = 1 - powf(0.995F, (float)step + 1);
        for (int i = 0; i < PRICES; i++) {
            float slope = gradient.each[i] + pull * logf(now.each[i] / start.each[i]);
            mean.each[i] += 0.1F * (slope - mean.each[i]);
            square.each[i] += 0.005F * (slope * slope - square.each[i]);
            now.each[i] *= expf(-rate * mean.each[i] / (sqrtf(square.each[i] / unbias) + 1e-5F));
        }
        keep_plain_arithmetic_near_its_rate(&now.list);
    }
    return now.list;
}

regret regret_of(const trial *trials, int count, const price_list *prices) {
    regret r = {0};
    for (const trial *t = trials; t < trials + count; t++) {
        double best = INFINITY, best_predicted = INFINITY, chosen = 0;
        for (const timed_candidate *c = t->candidates; c < t->candidates + t->count; c++) {
            double predicted = predicted_seconds(prices, &c->counted);
            if (predicted < best_predicted) chosen = c->seconds;
            best_predicted = fmin(best_predicted, predicted);
            best = fmin(best, c->seconds);
        }
        r.mean += (chosen / best - 1) / count;
        r.worst = fmax(r.worst, chosen / best - 1);
    }
    return r;
}
