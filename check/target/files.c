/* Outputs that were computed elsewhere and brought back as .npy files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "check/base/files.h"
#include "check/base/npy.h"
#include "check/target/target.h"

static bool read_elements(FILE *file, const osm_tensor *stored, const osm_tensor *output, chk_text *problem) {
    /* Walking the output with its axes reversed meets the elements in a Fortran file's order. */
    osm_tensor walked = *output;
    for (int axis = 0; axis < output->rank && !chk_is_dense(stored); axis++) {
        walked.shape[axis] = output->shape[output->rank - 1 - axis];
        walked.strides[axis] = output->strides[output->rank - 1 - axis];
    }
    const int64_t count = chk_count(stored);
    chk_block block;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        if (fread(block.bytes, (size_t)chk_dtype(stored->dtype)->width, (size_t)n, file) != (size_t)n)
            return chk_say(problem, "it is cut short");
        chk_write(&walked, begin, n, block.bytes);
    }
    return true;
}

static bool read_output(FILE *file, chk_call *call, int index, bool selects, chk_text *problem) {
    osm_tensor output = call->outputs[index], stored = output;
    if (!chk_read_npy_header(file, &stored, problem))
        return false;
    const int axis = call->length_axis;
    if (selects && stored.rank == output.rank && axis < output.rank &&
        stored.shape[axis] <= output.shape[axis]) {
        const osm_tensor *count = &call->outputs[call->output_count - 1];
        output.shape[axis] = stored.shape[axis];
        if (index > 0 && chk_load_one(count->dtype, count->data) != stored.shape[axis])
            return chk_say(problem, "its length is not that of output_0.npy");
        chk_store_one(count->dtype, stored.shape[axis], count->data);
    }
    if (!chk_same_shape(&stored, &output))
        return chk_say(problem, "its shape is %s; expected %s%s",
                       chk_list_text(stored.rank, stored.shape).text, selects ? "at most " : "",
                       chk_list_text(output.rank, output.shape).text);
    return read_elements(file, &stored, &output, problem);
}

static osm_status read_outputs(const chk_target *target, chk_call *call, chk_text *refusal) {
    (void)target;
    const osm_param *param = NULL;
    osm_status status = OSM_OK;
    bool selects = false;
    for (size_t p = 0, index = 0; status == OSM_OK && (param = osm_op_param(call->op, p)); p++) {
        const bool variable = (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH) != 0;
        selects |= variable;
        if (osm_param_role(param) != OSM_ROLE_OUTPUT || (selects && !variable))
            continue;
        char *path = chk_format("%s/output_%zu.npy", call->folder, index);
        FILE *file = chk_open_file(path, "rb");
        chk_text problem;
        chk_say(&problem, "%s", file ? "" : strerror(errno));
        /* No file is how a refusal comes back. */
        status = !file                                                       ? OSM_ERR_ARGUMENT
                 : read_output(file, call, (int)index++, variable, &problem) ? OSM_OK
                                                                             : OSM_ERR_DEVICE;
        chk_say(refusal, "%s: %s", path, problem.text);
        if (file)
            fclose(file);
        free(path);
    }
    return status;
}

const chk_target chk_files_target = {
    .name = "files", .call = read_outputs, .copies_views = true, .is_recorded = true};
