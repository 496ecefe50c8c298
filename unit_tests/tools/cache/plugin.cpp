// A shared object, built several times with another number.

extern "C" int plugin_number() {
  return BERTH_TEST_PLUGIN_NUMBER;
}
