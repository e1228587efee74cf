# A thin front to CMake. OPTIONS go to it, as in: make OPTIONS="-DBALLAST_ARCHITECTURES='75;90a'"
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

RELEASE = $(abspath build-release)
WINDOWS = $(abspath $(BUILD)/windows)
AARCH64 = $(abspath $(BUILD)/aarch64)

.PHONY: all run test install uninstall package wheel test-wheel release windows test-windows aarch64 test-aarch64 clean

all:
	@scripts/install-missing build "$(BUILD)"
	cmake -G Ninja -B "$(BUILD)" $(OPTIONS)
	cmake --build "$(BUILD)" -j $(JOBS)

run: all
	"$(BUILD)/bin/ballast" demo

test:
	@scripts/install-missing test "$(BUILD)"
	cmake -G Ninja -B "$(BUILD)" -DBALLAST_TESTS=ON $(OPTIONS)
	cmake --build "$(BUILD)" -j $(JOBS)
	@scripts/run-tests "$(BUILD)" -j $(JOBS) $(CTEST_OPTIONS)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

uninstall:
	scripts/uninstall "$(PREFIX)"

package: all
	cd "$(BUILD)" && cpack

wheel: all
	@scripts/install-missing wheel "$(BUILD)"
	scripts/make-wheel "$(BUILD)"

test-wheel: wheel
	tests/package/wheel "$(BUILD)"

# CUDA 12.9 is the last toolkit that builds for GPUs before sm_75, and for drivers before 580.
release:
	test -e "$(RELEASE)/cuda/bin/cuobjdump" || micromamba create -q -y -p "$(RELEASE)/cuda" -c conda-forge cuda-nvcc=12.9 cuda-nvtx-dev=12.9 \
	    cuda-cuobjdump=12.9 cuda-nvdisasm=12.9
	$(MAKE) package wheel BUILD="$(RELEASE)" OPTIONS="-DBALLAST_NVCC='$(RELEASE)/cuda/bin/nvcc' \
	    -DBALLAST_ARCHITECTURES='50;60;70;75;80;86;90a;100;120' \
	    -DBALLAST_NVCC_FLAGS='-Xfatbin=-compress-all;--compress-mode=speed;-Wno-deprecated-gpu-targets' $(OPTIONS)"
	tests/interface/spills "$(RELEASE)/kernels" "$(RELEASE)/cuda/bin"

# A zip for Windows, with the kernels of $(BUILD).
windows: all
	@scripts/install-missing windows "$(BUILD)"
	scripts/windows-libraries "$(WINDOWS)/libraries"
	cmake -G Ninja -B "$(WINDOWS)" --no-warn-unused-cli --toolchain cmake/windows.cmake -DCMAKE_PREFIX_PATH="$(WINDOWS)/libraries" \
	    -DBALLAST_KERNELS_FROM="$(abspath $(BUILD))" $(OPTIONS)
	cmake --build "$(WINDOWS)" -j $(JOBS)
	cd "$(WINDOWS)" && cpack

test-windows: windows
	@scripts/install-missing wine "$(BUILD)"
	test -e "$(WINDOWS)/openblas" || micromamba create -q -y -p "$(WINDOWS)/openblas" --platform win-64 -c conda-forge libopenblas
	cmake "$(WINDOWS)" -DBALLAST_TESTS=ON -DOPENBLAS_DLL_FOLDER="$(WINDOWS)/openblas/Library/bin"
	cmake --build "$(WINDOWS)" -j $(JOBS)
	@scripts/run-tests "$(WINDOWS)"

# A tarball for Linux on aarch64, with the kernels of $(BUILD).
aarch64: all
	@scripts/install-missing aarch64 "$(BUILD)"
	scripts/aarch64-libraries "$(AARCH64)/libraries"
	cmake -G Ninja -B "$(AARCH64)" --no-warn-unused-cli --toolchain cmake/aarch64.cmake -DCMAKE_PREFIX_PATH="$(AARCH64)/libraries" \
	    -DBALLAST_KERNELS_FROM="$(abspath $(BUILD))" $(OPTIONS)
	cmake --build "$(AARCH64)" -j $(JOBS)
	cd "$(AARCH64)" && cpack

test-aarch64: aarch64
	@scripts/install-missing qemu "$(BUILD)"
	cmake "$(AARCH64)" -DBALLAST_TESTS=ON
	cmake --build "$(AARCH64)" -j $(JOBS)
	@scripts/run-tests "$(AARCH64)"

clean:
	rm -rf "$(BUILD)"
