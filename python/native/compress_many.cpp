#include "compress_many.h"

#include <vector>

#include "attributes.h"
#include "library.h"

namespace binding {
namespace {

struct Member {
    nb::handle array;
    nb::object result;
    osm_tensor self, out;
};

struct Batch {
    std::vector<Member> &members;
    ReleasedGil gil;

    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
        Batch &batch = *static_cast<Batch *>(user);
        Member &member = batch.members[index];
        return batch.gil.allocate(*layout, bytes, member.array, member.result);
    }
};

void describe(nb::handle array, const char *name, bool is_written, osm_tensor &tensor) {
    if (!describe_plain(array, name, is_written, tensor))
        throw nb::type_error("expected plain arrays");
}

osm_status run(std::vector<Member> &members, const osm_tensor &mask, int64_t dim, bool as_torch,
               int64_t &length) {
    std::vector<const osm_tensor *> selves;
    std::vector<osm_tensor *> outs;
    double elements = 0;
    for (Member &member : members) {
        selves.push_back(&member.self);
        outs.push_back(&member.out);
        elements += broadcast_elements(&member.self, 1);
    }
    const osm_tensor count = osm_scalar(&length, OSM_INT64);
    Batch batch = {members, ReleasedGil(elements)};
    return osm_compress_many(context(as_torch), members.size(), selves.data(), &mask, dim, outs.data(),
                             &count, Batch::provide, &batch);
}

} // namespace

nb::tuple compress_many(const nb::tuple &selves, nb::handle mask, nb::handle dim, const nb::tuple &outs,
                        bool as_torch) {
    static const Parameter dim_parameter(osm_op_param(osm_op_find("compress"), 2));
    if (outs.size() != selves.size())
        throw nb::type_error("expected an output or None for each array");
    Attributes attributes;
    attributes.add(dim_parameter, dim);
    osm_tensor mask_tensor;
    describe(mask, "mask", false, mask_tensor);
    std::vector<Member> members(selves.size());
    for (size_t i = 0; i < members.size(); i++) {
        members[i].array = selves[i];
        describe(members[i].array, "self", false, members[i].self);
        if (!nb::handle(outs[i]).is_none())
            describe(outs[i], "out", true, members[i].out);
    }
    const int64_t axis = attributes.values[0].as.i;
    int64_t length = 0;
    check(run(members, mask_tensor, axis, as_torch, length));
    nb::list results;
    for (size_t i = 0; i < members.size(); i++)
        results.append(members[i].result ? members[i].result
                                         : cut(outs[i], axis, members[i].self.rank, length));
    return nb::tuple(results);
}

} // namespace binding
