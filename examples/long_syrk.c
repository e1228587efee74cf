/* X^T X for 64 images of a million voxels, as an MRI program forms it. */
#include "example.h"

static float intensity(int i) { return (float)(i % 1009) / 1009; }

int main(int argc, char **argv) {
    enum { IMAGES = 64 };
    int voxels = size_from(argc, argv, 1000000, 30000000);
    float *x = device_floats(voxels * IMAGES, intensity),
          *gram = device_floats(IMAGES * IMAGES, NULL);
    cublasSsyrk('L', 'T', IMAGES, voxels, 1, x, voxels, 0, gram, IMAGES);
    check(cublasGetError());

    double overlap = 0;
    for (int v = 0; v < voxels; v++) overlap += (double)intensity(v) * intensity(voxels + v);
    int wrong = compare("The overlap of the first two images", gram + 1, overlap, 1e-5);
    check(cublasFree(x));
    check(cublasFree(gram));
    return wrong;
}
