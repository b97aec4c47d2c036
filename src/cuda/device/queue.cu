// Contexts, scratch memory and errors.
#include <map>
#include <mutex>

#include <cub/device/device_scan.cuh>
#include <cudaTypedefs.h>

#include "cuda/scratch.h"

namespace osm_cuda {
namespace {

// The runtime cannot tell a thread without a context from one on device 0, and setting that device back would
// start a context there. The driver can.
struct Driver {
    PFN_cuCtxGetCurrent_v4000 get_context;
    PFN_cuCtxSetCurrent_v4000 set_context;
    cudaError_t error;
};

template <typename Function> cudaError_t look_up(const char *name, Function *function) {
    const cudaError_t error =
        cudaGetDriverEntryPointByVersion(name, reinterpret_cast<void **>(function), 4000, cudaEnableDefault);
    return error == cudaSuccess && !*function ? cudaErrorInsufficientDriver : error;
}

const Driver &driver() {
    static const Driver found = [] {
        Driver calls = {};
        calls.error = look_up("cuCtxGetCurrent", &calls.get_context);
        if (calls.error == cudaSuccess)
            calls.error = look_up("cuCtxSetCurrent", &calls.set_context);
        return calls;
    }();
    return found;
}

// The default pool returns its memory at every wait, and its settings are the application's.
cudaError_t create_pool(int device, cudaMemPool_t *pool) {
    uint64_t bytes_kept = uint64_t{256} << 20;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed; // the first call may be one that is captured
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t error = cudaMemPoolCreate(pool, &properties);
    if (error == cudaSuccess)
        error = cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &bytes_kept);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
}

// The pool is null on a device that supports none.
cudaError_t find_pool(int device, cudaMemPool_t *pool) {
    static std::mutex lock;
    static auto &pools = *new std::map<int, cudaMemPool_t>; // a thread may still call while the process exits
    const std::lock_guard<std::mutex> held(lock);
    if (const auto known = pools.find(device); known != pools.end()) {
        *pool = known->second;
        return cudaSuccess;
    }
    *pool = nullptr;
    int has_pools = 0;
    cudaError_t error = cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device);
    if (error == cudaSuccess && has_pools)
        error = create_pool(device, pool);
    if (error == cudaSuccess)
        pools[device] = *pool;
    return error;
}

} // namespace

osm_status check(cudaError_t error, const char *step) {
    if (error == cudaSuccess)
        return OSM_OK;
    cudaGetLastError(); // so that one which can be recovered from does not fail the next launch
    const char *cause = error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary
                            ? "there is no CUDA driver, or it is too old"
                        : error == cudaErrorNoDevice ? "there is no CUDA device"
                                                     : cudaGetErrorString(error);
    host().set_error("%s (%s, while %s)", cause, cudaGetErrorName(error), step);
    return error == cudaErrorMemoryAllocation ? OSM_ERR_NO_MEMORY : OSM_ERR_DEVICE;
}

osm_status count_devices(int *count) {
    return check(cudaGetDeviceCount(count), "counting devices");
}

osm_status Queue::enter() {
    OSM_CUDA_TRY(check(driver().error, "finding the driver's calls"));
    int current = -1;
    if (driver().get_context(&context_before_) == CUDA_SUCCESS && context_before_)
        OSM_CUDA_TRY(check(cudaGetDevice(&current), "reading the current device"));
    has_switched_ = current != device_;
    return has_switched_ ? check(cudaSetDevice(device_), "changing device") : OSM_OK;
}

Queue::~Queue() {
    if (has_switched_)
        driver().set_context(context_before_);
}

osm_status Queue::allocate(size_t bytes, void **memory) const {
    cudaMemPool_t pool = nullptr;
    OSM_CUDA_TRY(check(find_pool(device_, &pool), "creating a pool of scratch memory"));
    if (!pool)
        OSM_CUDA_TRY(refuse_capture("on a device without memory pools this call waits"));
    return check(pool ? cudaMallocFromPoolAsync(memory, bytes, pool, stream_) : cudaMalloc(memory, bytes),
                 "allocating scratch memory");
}

// This fails only after a fault, which the stream goes on reporting.
void Queue::release(void *memory) const {
    cudaMemPool_t pool = nullptr;
    if (!memory || find_pool(device_, &pool) != cudaSuccess)
        return;
    // cudaFree may wait for the kernels that use the memory, but does not promise to.
    const cudaError_t waited = pool ? cudaSuccess : cudaStreamSynchronize(stream_);
    const cudaError_t freed = pool ? cudaFreeAsync(memory, stream_) : cudaFree(memory);
    if (waited != cudaSuccess || freed != cudaSuccess)
        cudaGetLastError();
}

// There is a number for each block of a launch, so the count fits the int that every version of CUB takes.
osm_status Queue::accumulate(int64_t *numbers, int64_t count) const {
    size_t bytes = 0;
    Scratch scratch(*this);
    const auto scan = [&] {
        return check(cub::DeviceScan::InclusiveSum(scratch.as<void>(), bytes, numbers, int(count), stream_),
                     "adding up counts");
    };
    OSM_CUDA_TRY(scan()); // without memory, it only says how much it needs
    OSM_CUDA_TRY(scratch.allocate(bytes));
    return scan();
}

osm_status Queue::refuse_capture(const char *reason) const {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    OSM_CUDA_TRY(check(cudaStreamIsCapturing(stream_, &capture), "asking whether a graph is being captured"));
    if (capture == cudaStreamCaptureStatusNone)
        return OSM_OK;
    host().set_error("%s, so a CUDA graph cannot capture it", reason);
    return OSM_ERR_UNSUPPORTED;
}

osm_status Queue::read_now(const int64_t *number, int64_t *value) const {
    OSM_CUDA_TRY(check(cudaMemcpyAsync(value, number, sizeof *value, cudaMemcpyDeviceToHost, stream_),
                       "reading a count"));
    return check(cudaStreamSynchronize(stream_), "waiting for a count");
}

} // namespace osm_cuda
