// A program's manual page, made from its flags so that the two cannot differ.
#ifndef FLAGS_MAN_PAGE_H_
#define FLAGS_MAN_PAGE_H_

namespace CLI {
class App;
}

namespace tracer {

// Adds the hidden flag --man, which prints the page as roff and exits.
void AddManPage(CLI::App& app, int section, const char* see_also);

}  // namespace tracer

#endif  // FLAGS_MAN_PAGE_H_
