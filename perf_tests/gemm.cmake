# The gemm suite and its peers.
