/* Outputs that were computed elsewhere and brought back as .npy files. */
#include <dirent.h>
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

static bool read_output(FILE *file, chk_call *call, int index, osm_tensor output, bool selects,
                        chk_text *problem) {
    osm_tensor stored = output;
    if (!chk_read_npy_header(file, &stored, problem))
        return false;
    const int axis = selects ? chk_counted_axis(call, index) : 0;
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

static bool has_files(const char *folder) {
    DIR *listing = opendir(folder);
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) && entry->d_name[0] == '.')
        continue;
    const bool has_any = entry != NULL;
    if (listing)
        closedir(listing);
    return has_any;
}

/* A refusal comes back as the case's folder without the output. Without such a folder, nobody saw the
 * case. */
static osm_status read_file(chk_call *call, int index, osm_tensor output, bool selects, chk_text *refusal) {
    CHK_SCOPED_TEXT char *path = chk_format("%s/output_%d.npy", call->folder, index);
    FILE *file = chk_open_file(path, "rb");
    const int error = file ? 0 : errno;
    chk_text problem;
    chk_say(&problem, "%s", file ? "" : strerror(error));
    osm_status status =
        file && read_output(file, call, index, output, selects, &problem) ? OSM_OK : OSM_ERR_DEVICE;
    if (error == ENOENT && has_files(call->folder))
        status = OSM_ERR_ARGUMENT;
    else if (error == ENOENT && call->binding->c->expects_error)
        chk_append(&problem, "; an empty or missing folder is no refusal, so put a refused.txt there");
    chk_say(refusal, "%s: %s", path, problem.text);
    if (file)
        fclose(file);
    return status;
}

static osm_status read_outputs(const chk_target *target, chk_call *call, chk_text *refusal) {
    (void)target;
    osm_status status = OSM_OK;
    for (int i = 0; status == OSM_OK && i < call->output_count; i++) {
        if (!call->binding->selects || !chk_output_is(call->binding, i, OSM_PARAM_COUNT))
            status = read_file(call, i, call->outputs[i], chk_counted_axis(call, i) >= 0, refusal);
    }
    return status;
}

static osm_status read_results(const chk_target *target, chk_binding *binding, chk_text *refusal) {
    (void)target;
    osm_status status = OSM_OK;
    for (int i = 0; status == OSM_OK && i < binding->call.input_count; i++) {
        const int result = binding->c->args[binding->input_args[i]].result;
        if (result > 0)
            status = read_file(&binding->call, result - 1, binding->call.inputs[i], false, refusal);
    }
    return status;
}

const chk_target chk_files_target = {.name = "files",
                                     .call = read_outputs,
                                     .copies_views = true,
                                     .is_recorded = true,
                                     .call_as_written = read_results};
