// The float path: any draws, blended in chunks that fit the first-level cache.

// Highway includes this once for each instruction set, so it has no ordinary guard.
#if defined(STAGELIGHT_CPU_MIXER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGELIGHT_CPU_MIXER_INL
#undef STAGELIGHT_CPU_MIXER_INL
#else
#define STAGELIGHT_CPU_MIXER_INL
#endif

#include "cpu/packer_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

/// A draw's part in a run of cells.
struct Part {
  const DrawReader* reader = nullptr;
  bool fills = false;        ///< Its outline contains the run.
  bool skips_steps = false;  ///< They are known to change nothing here.
  bool is_opaque = false;    ///< It hides all that is under it.

  bool operator==(const Part&) const = default;
};

/// The chroma codes of one column of a chunk: U and V, each for the top and the bottom row.
using EdgeChroma = std::array<std::array<float, 2>, 2>;

class Mixer {
 public:
  Mixer(const Encoding& encoding, const ImageView& target, bool dithers)
      : encoding_(encoding),
        traits_(target.layout->traits),
        carries_(dithers || traits_.chroma_shift_x > 0),
        dithers_(dithers) {}

  /// Blends `parts`, back to front, and leaves codes for a Packer. `edge` comes in as the column
  /// left of the chunk, if there is one, and goes out as the chunk's last.
  const Pixels& mix(std::span<const Part> parts, const Chunk& chunk,
                    std::optional<EdgeChroma>& edge) {
    const bool has_base = !parts.empty() && parts.front().is_opaque;
    if (!has_base) clear(chunk);
    is_plain_ = has_base;
    for (const Part& part : parts) {
      const bool is_base = has_base && &part == parts.data();
      Pixels& pixels = is_base ? canvas_ : source_;
      part.reader->read(chunk, pixels, chroma_);
      if (!part.skips_steps) run_steps(part.reader->draw, chunk, pixels);
      if (!is_base) blend(part, chunk);
      if (carries_) carry(*part.reader, chunk, is_base);
    }
    with_constant<srgb_curve, pq_curve, hlg_curve, linear_curve>(
        encoding_.curve, [&](auto curve) { to_codes<decltype(curve)::value>(chunk); });
    if (traits_.chroma_shift_x > 0) subsample(chunk, edge);
    if (dithers_) dither(chunk);
    return canvas_;
  }

  /// For a draw whose codes are the output's, in another layout.
  const Pixels& repack(const DrawReader& reader, const Chunk& chunk) {
    reader.read_codes(chunk, canvas_);
    if (traits_.has_alpha)
      std::fill_n(canvas_.channels[3].begin(), chunk.values(), encoding_.alpha_scale);
    return canvas_;
  }

 private:
  void clear(const Chunk& chunk) {
    for (int i = 0; i < chunk.values(); i += lanes) set_canvas(i, empty_canvas());
    for (int row = 0; row < 2; ++row) {
      for (int i = 0; i < chunk.quads; i += lanes)
        carried_.set(row, i, {splat(0), splat(0), splat(0), splat(0)});
    }
  }

  /// `IsPlain` canvases are opaque and encoded throughout, which lets the compiler drop tests.
  template <bool IsPlain>
  [[nodiscard]] STAGELIGHT_INLINE Canvas canvas_at(int i) const {
    if constexpr (IsPlain) return {canvas_.color(i), splat(1), empty_canvas().is_linear};
    return {canvas_.color(i), canvas_.alpha(i), is_linear_[i / lanes]};
  }

  STAGELIGHT_INLINE void set_canvas(int i, const Canvas& canvas) {
    canvas_.set(i, {canvas.color, canvas.alpha});
    is_linear_[i / lanes] = canvas.is_linear;
  }

  template <class Step>
  static HWY_NOINLINE void run_step(const Step step, int values, Pixels& pixels) {
    if constexpr (!std::is_same_v<Step, std::monostate>) {
      for (int i = 0; i < values; i += lanes)
        pixels.set(i, apply(Pixel{pixels.color(i), pixels.alpha(i)}, step));
    }
  }

  void run_steps(const plan::Draw& draw, const Chunk& chunk, Pixels& pixels) {
    const int values = chunk.values();
    for (const effect::Step& step : draw.steps) {
      if (step.seen_as) {
        hdr_ = pixels;
        run_step(*step.seen_as, values, pixels);
        seen_ = pixels;
      }
      std::visit([&](const auto& formula) { run_step(formula, values, pixels); }, step.formula);
      for (int i = 0; step.seen_as && i < values; i += lanes) {
        pixels.set(i, carry_to_hdr(hdr_.color(i), step.seen_as->from_curve, seen_.color(i),
                                   {pixels.color(i), pixels.alpha(i)}));
      }
    }
  }

  void apply_outline(const DrawConstants& constants, const Chunk& chunk) {
    const Outline outline = constants.outline;
    const auto left = static_cast<float>(constants.bounds[0]);
    const auto right = static_cast<float>(constants.bounds[2]);
    for (int place = 0; place < quad_places; ++place) {
      const int y = chunk.y + place / 2;
      const float in_rows = y >= constants.bounds[1] && y < constants.bounds[3] ? 1 : 0;
      for (int i = 0, at = place * chunk.pitch(); i < chunk.quads; i += lanes, at += lanes) {
        const Real x = counting_from(chunk.x / 2 + i) * 2.0F + static_cast<float>(place % 2);
        Real covered = pick(either(below(x, left), above(x, right - 1)), splat(0), splat(in_rows));
        if (outline.is_soft != 0)
          covered = covered * coverage(outline, x, splat(static_cast<float>(y)));
        source_.set_alpha(at, source_.alpha(at) * covered);
      }
    }
  }

  template <int Curve, bool IsPlain>
  HWY_NOINLINE void blend_all_normally(int values, float opacity) {
    for (int i = 0; i < values; i += lanes) {
      set_canvas(i, blend_normally(canvas_at<IsPlain>(i),
                                   {source_.color(i), source_.alpha(i) * opacity}, Curve));
    }
  }

  void blend(const Part& part, const Chunk& chunk) {
    const DrawConstants& constants = part.reader->draw.constants;
    if (!part.fills) apply_outline(constants, chunk);
    const bool was_plain = std::exchange(is_plain_, false);
    if (constants.blend == normal_blend && constants.blends_encoded == 0) {
      with_constant<srgb_curve, pq_curve, hlg_curve, linear_curve>(encoding_.curve, [&](auto curve) {
        constexpr int fixed = decltype(curve)::value;
        was_plain ? blend_all_normally<fixed, true>(chunk.values(), constants.opacity)
                  : blend_all_normally<fixed, false>(chunk.values(), constants.opacity);
      });
      return;
    }
    for (int i = 0; i < chunk.values(); i += lanes) {
      set_canvas(i, blend_by_mode(was_plain ? canvas_at<true>(i) : canvas_at<false>(i),
                                  {source_.color(i), source_.alpha(i) * constants.opacity},
                                  encoding_.curve, constants.blend, constants.blends_encoded != 0));
    }
  }

  void carry(const DrawReader& reader, const Chunk chunk, bool is_base) {
    const float opacity = reader.draw.constants.opacity;
    for (int row = 0; row < 2; ++row) {
      for (int i = 0, at = 2 * row * chunk.pitch(); i < chunk.quads; i += lanes, at += lanes) {
        const ChromaCarry over = reader.carry(chunk, chroma_, row, i);
        carried_.set(row, i,
                     is_base ? over
                             : carried(carried_.get(row, i), over, source_.alpha(at) * opacity,
                                       source_.alpha(at + chunk.pitch()) * opacity));
      }
    }
  }

  template <int Curve>
  HWY_NOINLINE void to_codes(const Chunk& chunk) {
    Encoding encoding = encoding_;
    encoding.curve = Curve;
    const int values = chunk.values();
    if (is_plain_) {
      for (int i = 0; i < values; i += lanes) canvas_.set(i, encode(canvas_at<true>(i), encoding));
    } else {
      for (int i = 0; i < values; i += lanes) canvas_.set(i, encode(canvas_at<false>(i), encoding));
    }
  }

  /// Leaves each chroma sample at the left place of its row.
  void subsample(const Chunk chunk, std::optional<EdgeChroma>& edge) {
    const int pitch = chunk.pitch();
    const Encoding encoding = encoding_;
    EdgeChroma last{};
    for (int channel = 0; channel < 2; ++channel) {
      float* const top = canvas_.channels[1 + channel].data();
      for (int row = 0; row < 2; ++row) {
        float* const left = top + 2 * row * pitch;
        const float* const right = left + pitch;
        last[channel][row] = right[chunk.quads - 1];
        const Real outside = splat(edge ? (*edge)[channel][row] : left[0]);
        for (int i = 0; i < pitch; i += lanes) {
          Real before = load(right + i - 1);
          if (i == 0) before = pick({hn::FirstN(Floats(), 1)}, outside, before);
          const Real sample = chroma_sample(encoding, before, load(left + i), load(right + i),
                                            load(&carried_.rows[row][2][i])) +
                              load(&carried_.rows[row][channel][i]);
          if (row == 1 && traits_.chroma_shift_y > 0) {
            store((sample + load(top + i)) * 0.5F, top + i);
          } else {
            store(sample, left + i);
          }
        }
      }
    }
    edge = last;
  }

  void dither(const Chunk chunk) {
    for (int place = 0; place < quad_places; ++place) {
      const int y = chunk.y + place / 2;
      for (int i = 0, at = place * chunk.pitch(); i < chunk.quads; i += lanes, at += lanes) {
        const Real x = counting_from(chunk.x / 2 + i) * 2.0F + static_cast<float>(place % 2);
        const Real noise =
            dither_at(x, splat(static_cast<float>(y))) * load(&carried_.rows[place / 2][3][i]);
        for (int channel = 0; channel < 3; ++channel) {
          float* const codes = &canvas_.channels[channel][at];
          store(load(codes) + noise, codes);
        }
      }
    }
  }

  Pixels canvas_{};
  Pixels source_{};
  Pixels hdr_;
  Pixels seen_;
  ChromaRows chroma_{};
  Carries carried_{};
  std::array<Mask, quad_places * chunk_quads / lanes> is_linear_{};
  Encoding encoding_;
  FormatTraits traits_;
  bool carries_;
  bool dithers_;
  bool is_plain_ = false;
};

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
