/* Prices as text: those built in, and those that `ballast tune` saves. docs/tuning.md has the
 * format. */
#pragma once

#include "core/text.h"
#include "cuda/plan/cost/counts.h"

enum { PROFILE_VERSION = 1, LONGEST_PROFILE = 256 << 10 };

/* What a profile is for. */
typedef struct {
    char name[128];
    int capability, sms;
} profile_owner;

const price_list *built_in_prices(void);
/* What the counts mean, before any fitting. */
price_list datasheet_prices(void);

text profile_text(const profile_owner *owner, const price_list *prices);

/* Where the owner's profile is kept. Empty if the user has no folder for settings. */
text usual_profile_path(const profile_owner *owner);

typedef struct {
    text path;    /* of the profile that BALLAST_PROFILE leads to; empty if there is none */
    text problem; /* why it cannot be used */
    price_list prices;
} found_profile;

/* The caller frees the texts. The prices are the built-in ones, unless there is a path and no
 * problem. */
found_profile find_profile(const profile_owner *owner);
