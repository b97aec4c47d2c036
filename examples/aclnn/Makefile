# make CANN=<prefix>/lib/opsmith/cann
CANN ?= ../../build/cann
CPPFLAGS += -I$(CANN)/include
LDFLAGS += -L$(CANN)/lib64 -Wl,-rpath,$(abspath $(CANN))/lib64

all: c_client cpp_client libplugin.so

c_client: client.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $< $(LDFLAGS) -lascendcl -lnnopbase -lopapi -o $@

cpp_client: client.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) $< $(LDFLAGS) -lascendcl -lnnopbase -lopapi -o $@

libplugin.so: plugin.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -shared -fPIC $< $(LDFLAGS) -lascendcl -lnnopbase -o $@
