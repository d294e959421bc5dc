# Builds the port as a shared library, with the console's floats linked in.

SHAKEDOWN ?= ../..
CARGO_TARGET_DIR ?= $(SHAKEDOWN)/target

libport.so: port.cpp
	cargo build --release --manifest-path $(SHAKEDOWN)/port/float-c/Cargo.toml
	$(CXX) -O2 -shared -fPIC -I$(SHAKEDOWN)/port/float-c/include $< \
		$(CARGO_TARGET_DIR)/release/libps2float.a -Wl,--gc-sections -o $@
