#pragma once

#include "shader/program.hpp"
#include "shader/tokens.hpp"

// Arithmetic as in C, for `#if`, defaults and the sizes of passes. A name may follow a `$`.

namespace stagelight::shader {

enum class Arithmetic { real, whole };

/// Nothing if it is malformed or has a name that `lookup` does not know. That does not depend on
/// the names' values.
std::optional<double> evaluate(TokenSpan tokens, const Lookup& lookup = {},
                               Arithmetic arithmetic = Arithmetic::real);

/// Empty unless `text` is arithmetic on WIDTH, HEIGHT and `parameters`.
Formula parse_formula(std::string_view text, std::span<const Parameter> parameters);

}  // namespace stagelight::shader
