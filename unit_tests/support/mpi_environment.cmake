# Included by the scripts that start MPI ranks.

set(ENV{OMP_NUM_THREADS} 2)
set(ENV{OMP_WAIT_POLICY} passive)
set(ENV{ASAN_OPTIONS} detect_leaks=0)  # Open MPI leaks.

# Open MPI: as any user, with more ranks than cores, and on this machine alone.
set(ENV{OMPI_ALLOW_RUN_AS_ROOT} 1)
set(ENV{OMPI_ALLOW_RUN_AS_ROOT_CONFIRM} 1)
set(ENV{OMPI_MCA_rmaps_base_oversubscribe} 1)
set(ENV{PRTE_MCA_rmaps_default_mapping_policy} :oversubscribe)
set(ENV{OMPI_MCA_plm} isolated)
set(ENV{OMPI_MCA_oob_tcp_if_include} lo)
set(ENV{OMPI_MCA_pml} ob1)
set(ENV{OMPI_MCA_btl} self,vader)
