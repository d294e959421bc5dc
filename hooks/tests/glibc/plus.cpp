// Leans on libstdc++ and libgcc_s as a game engine does.
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

struct Node { virtual ~Node() = default; };
struct Sprite : Node { int frame = 5; };
static std::map<std::string, double> speeds{{"walk", 1.5}, {"run", 4.25}};

extern "C" const char *describe() {
    static std::string text;
    std::ostringstream out;
    std::shared_ptr<Node> node = std::make_shared<Sprite>();
    out << dynamic_cast<Sprite &>(*node).frame;
    for (auto &[name, speed] : speeds) out << ' ' << name << '=' << speed / 3;
    try {
        std::vector<int>(2).at(7);
    } catch (const std::out_of_range &error) {
        out << ' ' << error.what();
    }
    return (text = out.str()).c_str();
}
