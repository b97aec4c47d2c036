// An aclnn client in C++: one repeatable executor selects with two masks in turn.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/level2/aclnn_masked_select.h"

namespace {

void check(int code) {
    if (code != ACL_SUCCESS) {
        std::fprintf(stderr, "error %d: %s\n", code, aclGetRecentErrMsg());
        std::exit(1);
    }
}

class DeviceBuffer {
  public:
    explicit DeviceBuffer(size_t bytes) {
        if (bytes > 0)
            check(aclrtMalloc(&memory_, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    template <typename T>
    explicit DeviceBuffer(const std::vector<T> &host) : DeviceBuffer(host.size() * sizeof(T)) {
        const size_t bytes = host.size() * sizeof(T);
        check(aclrtMemcpy(memory_, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    }
    DeviceBuffer(const DeviceBuffer &) = delete;
    DeviceBuffer &operator=(const DeviceBuffer &) = delete;
    ~DeviceBuffer() {
        if (memory_)
            check(aclrtFree(memory_));
    }
    void *get() const {
        return memory_;
    }

  private:
    void *memory_ = nullptr;
};

aclTensor *vector_without_data(aclDataType dtype, int64_t length) {
    const int64_t stride = 1;
    return aclCreateTensor(&length, 1, dtype, &stride, 0, ACL_FORMAT_ND, &length, 1, nullptr);
}

void print(const aclTensor *tensor, const DeviceBuffer &memory) {
    int64_t *dims = nullptr;
    uint64_t rank = 0;
    check(aclGetViewShape(tensor, &dims, &rank));
    std::vector<int32_t> host(static_cast<size_t>(dims[0]));
    delete[] dims;
    const size_t bytes = host.size() * sizeof(int32_t);
    check(aclrtMemcpy(host.data(), bytes, memory.get(), bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    for (size_t i = 0; i < host.size(); i++)
        std::printf("%d%s", host[i], i + 1 < host.size() ? " " : "\n");
}

void select_twice(aclrtStream stream) {
    aclTensor *self = vector_without_data(ACL_INT32, 4), *mask = vector_without_data(ACL_BOOL, 4);
    aclTensor *out = vector_without_data(ACL_INT32, 4);
    uint64_t bytes = 0;
    aclOpExecutor *executor = nullptr;
    check(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
    check(aclSetAclOpExecutorRepeatable(executor));

    const DeviceBuffer values(std::vector<int32_t>{10, 20, 30, 40}), selected(4 * sizeof(int32_t)),
        workspace(bytes);
    check(aclSetTensorAddr(executor, 0, self, values.get()));
    check(aclSetTensorAddr(executor, 2, out, selected.get()));
    for (const std::vector<uint8_t> &host_flags : {std::vector<uint8_t>{0, 1, 0, 0}, {1, 0, 1, 1}}) {
        const DeviceBuffer flags(host_flags);
        check(aclSetTensorAddr(executor, 1, mask, flags.get()));
        check(aclnnMaskedSelect(workspace.get(), bytes, executor, stream));
        check(aclrtSynchronizeStream(stream));
        print(out, selected); // 20, and then 10 30 40
    }
    check(aclDestroyAclOpExecutor(executor));
    for (const aclTensor *tensor : {self, mask, out})
        check(aclDestroyTensor(tensor));
}

} // namespace

int main() {
    aclrtStream stream = nullptr;
    check(aclInit(nullptr));
    check(aclrtSetDevice(0));
    check(aclrtCreateStream(&stream));
    select_twice(stream);
    check(aclrtDestroyStream(stream));
    check(aclrtResetDevice(0));
    check(aclFinalize());
}
