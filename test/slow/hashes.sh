# Every run in hashes.txt, on OpenCL.
TEST_ON=opencl exec sh test/hashes.sh
