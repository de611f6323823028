#include "shader/zeroing.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace stagelight::shader {
namespace {

// From the SPIR-V specification, sections 2.3 and 3.
constexpr std::size_t header_words = 5;
constexpr std::size_t next_id_word = 3;
constexpr std::uint32_t private_storage = 6;
constexpr std::uint32_t function_storage = 7;
enum Opcode : std::uint32_t {
  undef = 1,
  type_bool = 20,
  type_matrix = 24,  // Numbers and vectors lie between.
  type_array = 28,
  type_struct = 30,
  type_pointer = 32,
  constant_null = 46,
  function = 54,
  variable = 59,
};

constexpr std::uint32_t first_word(Opcode opcode, std::uint32_t length) {
  return length << 16U | opcode;
}

}  // namespace

std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> code) {
  std::vector<std::uint32_t> result(code.begin(), code.begin() + header_words);
  std::set<std::uint32_t> plain_types;  // Pictures and samplers have no zero.
  std::map<std::uint32_t, std::uint32_t> zero_by_pointer_type;
  const auto is_plain = [&](std::uint32_t type) { return plain_types.contains(type); };
  bool is_global = true;
  for (code = code.subspan(header_words); !code.empty(); code = code.subspan(code[0] >> 16U)) {
    const std::span words = code.first(code[0] >> 16U);
    const std::uint32_t opcode = words[0] & 0xffffU;
    const std::size_t at = result.size();
    result.insert(result.end(), words.begin(), words.end());
    if ((opcode >= type_bool && opcode <= type_matrix) ||
        (opcode == type_array && is_plain(words[2])) ||
        (opcode == type_struct && std::ranges::all_of(words.subspan(2), is_plain))) {
      plain_types.insert(words[1]);
    } else if (opcode == type_pointer &&
               (words[2] == private_storage || words[2] == function_storage) &&
               is_plain(words[3])) {
      const std::uint32_t zero = zero_by_pointer_type[words[1]] = result[next_id_word]++;
      result.insert(result.end(), {first_word(constant_null, 3), words[3], zero});
    } else if (opcode == variable && words.size() == 4 && zero_by_pointer_type.contains(words[1])) {
      result[at] = first_word(variable, 5);
      result.push_back(zero_by_pointer_type[words[1]]);
    } else if (opcode == undef && is_global && is_plain(words[1])) {
      // What the optimiser leaves of such a variable.
      result[at] = first_word(constant_null, 3);
    }
    is_global = is_global && opcode != function;
  }
  return result;
}

}  // namespace stagelight::shader
