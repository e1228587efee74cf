/* Tells when no graph needs a thing any more, through the driver's user objects. */
#include "cuda/scratch/stores.h"

/* The driver calls this when a graph, its copies and its launches are all gone. */
static void drop_reference(void *ties) {
    if (--((graph_ties *)ties)->graphs == 0) wake_janitor();
}

cu_result tie_to_graph(graph_ties *ties, open_capture capture) {
    if (ties->graphs > 0 && ties->capture_id == capture.id) return CU_SUCCESS;
    cu_user_object reference;
    cu_result result = driver.cuUserObjectCreate(&reference, ties, drop_reference, 1,
                                                 CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (result != CU_SUCCESS) return result;
    ties->graphs++;
    result = driver.cuGraphRetainUserObject(capture.graph, reference, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (result == CU_SUCCESS)
        ties->capture_id = capture.id;
    else
        driver.cuUserObjectRelease(reference, 1);
    return result;
}
