#include "cli/command_line.h"

int main(int argc, char** argv) { return tracer::cli::CommandLine().Main(argc, argv); }
