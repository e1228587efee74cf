/* Encoded operands pass through scratch, a block at a time, where other operations can reach them.
 */
#pragma once

#include "routines/lt/operands.h"

/* Scratch for a block of the operand, which lies as it does. `type` is real if the operand is. */
matrix room_for_block(call *call, const lt_operand *x, element_type type, batch_block where);

matrix decoded_block(call *call, const lt_operand *x, element_type type, batch_block where);
void encode_block(call *call, const lt_operand *x, matrix plain, batch_block where);

/* Calls `work` for each panel of a batch of matrices like `whole`, and gives its scratch back. */
typedef void panel_work(call *call, const void *argument, batch_block panel);
void for_each_panel(call *call, const lt_operand *whole, batch_block most, panel_work *work,
                    const void *argument);
