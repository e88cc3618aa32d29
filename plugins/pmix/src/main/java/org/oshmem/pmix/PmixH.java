package org.oshmem.pmix;

/** What {@code pmix.h} defines, from release 4 on. A name with a {@code $} is the offset of a struct's field. */
@SuppressWarnings({"ConstantField", "IdentifierName"})
final class PmixH {
    static final int PMIX_SUCCESS = 0;
    static final int PMIX_BOOL = 1;
    static final int PMIX_STRING = 3;
    static final int PMIX_UINT32 = 14;
    static final int PMIX_BYTE_OBJECT = 27;
    static final int PMIX_GLOBAL = 3;
    static final int PMIX_RANK_WILDCARD = -2;
    static final String PMIX_JOB_SIZE = "pmix.job.size";
    static final String PMIX_LOCAL_PEERS = "pmix.lpeers";
    static final String PMIX_COLLECT_DATA = "pmix.collect";

    static final long pmix_proc_t$rank = 256;
    static final long pmix_value_t$data = 8;
    static final long pmix_value_t$data$bo$size = 16;
    static final long pmix_info_t$value = 520;

    /**
     * Large enough for any of the structs. Their sizes may differ between releases, so arrays passed to PMIx never have
     * more than one element.
     */
    static final long STRUCT_BYTES = 1024;

    private PmixH() {}
}
