// Leans on libstdc++ and libgcc_s as a game engine does.
#include <link.h>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

struct Node { virtual ~Node() = default; };
struct Sprite : Node { int frame = 5; };
static std::map<std::string, double> speeds{{"walk", 1.5}, {"run", 4.25}};

// Looks for a segment as older unwinders do, and gives its flags.
static int flags_at(dl_phdr_info *file, size_t, void *address) {
    for (auto *it = file->dlpi_phdr; it < file->dlpi_phdr + file->dlpi_phnum; it++)
        if (it->p_type == PT_LOAD && size_t(address) - file->dlpi_addr - it->p_vaddr < it->p_memsz)
            return it->p_flags;
    return 0;
}

extern "C" const char *describe() {
    static std::string text;
    std::ostringstream out;
    std::shared_ptr<Node> node = std::make_shared<Sprite>();
    out << dynamic_cast<Sprite &>(*node).frame;
    for (auto &[name, speed] : speeds) out << ' ' << name << '=' << speed / 3;
    out << ' ' << dl_iterate_phdr(flags_at, &speeds) << dl_iterate_phdr(flags_at, stdout);
    try {
        std::vector<int>(2).at(7);
    } catch (const std::out_of_range &error) {
        out << ' ' << error.what();
    }
    return (text = out.str()).c_str();
}
