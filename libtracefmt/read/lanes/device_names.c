#include "read/lanes/device_names.h"

#include "base/memory.h"
#include "model/vocabulary.h"

trf_role trf_role_of_command(trf_span name)
{
    /* In CUDA's names A is an array on the device, and P a peer device. */
    static const char *const words[][12] = {{"HtoD", "HtoA", "HostToDevice", "HOST_TO_DEVICE",
                                             "WriteBuffer", "WriteImage", "COMMAND_WRITE_"},
                                            {"DtoH", "AtoH", "DeviceToHost", "DEVICE_TO_HOST",
                                             "ReadBuffer", "ReadImage", "COMMAND_READ_"},
                                            {"DtoD", "DtoA", "AtoD", "AtoA", "PtoP",
                                             "DeviceToDevice", "DEVICE_TO_DEVICE", "CopyBuffer",
                                             "CopyImage", "COMMAND_COPY_"}};
    static const trf_role roles[] = {TRF_ROLE_COPY_IN, TRF_ROLE_COPY_OUT, TRF_ROLE_COPY_DEVICE};
    for (size_t i = 0; i < TRF_COUNT_OF(roles); i++)
        for (const char *const *word = words[i]; *word; word++)
            if (trf_span_holds(name, *word))
                return roles[i];
    return TRF_ROLE_DEVICE_OTHER;
}

const char *trf_group_of_role(trf_role role)
{
    if (!trf_is_device_work(role))
        return role == TRF_ROLE_DEVICE_API ? "runtime" : "marker";
    return role == TRF_ROLE_KERNEL ? "kernel" : trf_is_copy(role) ? "copy" : "device";
}
