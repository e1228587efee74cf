# A thin front to CMake. OPTIONS go to it, as in: make OPTIONS=-DBALLAST_ARCHITECTURES='75;90a'
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

.PHONY: all run test install clean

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
	@scripts/run-tests "$(BUILD)" -j $(JOBS)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(BUILD)"
