// Forms of the tools' output that the samples of inspect_test.py do not have.

#include <initializer_list>
#include <string_view>

#include <gmock/gmock.h>

#include <berth/core/error.hpp>
#include <berth/tools/inspect/amd_metadata.hpp>
#include <berth/tools/inspect/cuobjdump_listing.hpp>

namespace berth::test {
namespace {

template <class Reader>
Reader after_lines(std::initializer_list<std::string_view> lines) {
  Reader reader;
  for (std::string_view const line : lines) reader.read_line(line);
  return reader;
}

TEST(CuobjdumpListing, ReadsTheHeaderOfCuda12) {
  auto const listing = after_lines<detail::CuobjdumpListing>(
      {"64bit elf: type=2, abi=7, sm=90, toolkit=124, flags = 0x50055a",
       " Function k:", "  REG:30 STACK:UNKNOWN SHARED:1136 LOCAL:8 CONSTANT[0]:536 TEXTURE:0"});
  ASSERT_EQ(listing.linked().size(), 1U);
  EXPECT_EQ(listing.linked()[0].architecture, 90);
  EXPECT_EQ(
      listing.linked()[0].facts,
      (KernelFacts{.registers = 30, .static_shared = 112, .compiled_for = 80, .local_memory = 8}));
}

TEST(CuobjdumpListing, TakesBoundsOnlyFromAKernelsOwnSection) {
  auto const listing = after_lines<detail::CuobjdumpListing>(
      {"64-bit ELF: type=ET_EXEC, ABI=8, sm=100, toolkit=13.0, flags=0x6006402",
       "\tCUDA Virtual SM: sm_90", ".nv.info.k", "\tAttribute:\tEIATTR_REQNTID",
       "\tValue:\t0x10 0x8 0x1 ", ".nv.merc.nv.info.other", "\tAttribute:\tEIATTR_MAX_THREADS",
       "\tValue:\t0x60 0x1 0x1 ",
       " Function k:", "  REG:8 STACK:0 SHARED:0 LOCAL:0 CONSTANT[0]:9"});
  ASSERT_EQ(listing.linked().size(), 1U);
  EXPECT_EQ(listing.linked()[0].facts,
            (KernelFacts{.registers = 8, .max_block_size = 128, .compiled_for = 90}));
}

TEST(CuobjdumpListing, RefusesResourcesInAnotherForm) {
  EXPECT_THROW(after_lines<detail::CuobjdumpListing>({" Function k:", "  REG:8 CONSTANT[0]:9"}),
               Error);
}

TEST(AmdMetadata, LeavesOutArgumentsAndGenericTargets) {
  auto const contents =
      after_lines<detail::AmdMetadata>({"amdhsa.kernels:", "  - .name: generic",
                                        "amdhsa.target:   amdgcn-amd-amdhsa--gfx11-generic",
                                        "amdhsa.kernels:", "  - .name:           !str n",
                                        "    .args:", "      - .name: argument",
                                        "    .vgpr_count:     18", "    .wavefront_size: 64",
                                        "amdhsa.target:   'amdgcn-amd-amdhsa--gfx1010:xnack+'"})
          .contents();
  ASSERT_EQ(contents.kernels.size(), 1U);
  EXPECT_EQ(contents.kernels[0].symbol, "n");
  EXPECT_EQ(contents.kernels[0].architecture, 0x1010);
  EXPECT_EQ(contents.kernels[0].facts.registers, 18);
  EXPECT_THAT(contents.notes, ::testing::ElementsAre(::testing::HasSubstr("gfx11-generic"),
                                                     ::testing::HasSubstr("64 lanes")));
}

}  // namespace
}  // namespace berth::test
