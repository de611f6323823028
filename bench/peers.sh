# shellcheck shell=bash
# The workloads as each peer runs them fastest, and how a command is timed.

# The least of three runs, in nanoseconds.
fastest() {
  local best='' start took
  for _ in 1 2 3; do
    start=$(date +%s%N)
    "$@" </dev/null >/dev/null 2>>peers.log || return
    took=$(($(date +%s%N) - start))
    if [[ -z $best ]] || ((took < best)); then best=$took; fi
  done
  echo "$best"
}

version_of() { "$1" -version | sed -nE '1s/^ffmpeg version n?([0-9]+\.[0-9]+).*/\1/p'; }

# through_ffmpeg PROGRAM DEVICE BEFORE GRAPH CLIPS FRAMES
# Each clip goes once through the filters BEFORE, and is then repeated as [v0], [v1] and so on.
through_ffmpeg() {
  local program=$1 device=$2 before=$3 graph=$4 frames=$6 words=() loops='' n=0 clip
  [[ -z $device ]] || words=(-init_hw_device "$device=gpu" -filter_hw_device gpu)
  for clip in $5; do
    words+=(-i "$clip.nut")
    loops+="[$n]${before:+$before,}loop=loop=-1:size=8,setpts=N/30/TB[v$n];"
    n=$((n + 1))
  done
  "$program" -v error -nostdin "${words[@]}" -filter_complex "$loops$graph" -frames:v "$frames" -f null -
}

pq=setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084:range=tv
studio_graph="[v1]colorkey=color=0x00b140:similarity=0.2:blend=0.1,despill[host];
  [v2]scale=640x360,format=yuva420p,rotate=PI/18:ow=694:oh=466:fillcolor=none[inset];
  color=0x102040@0.7:size=1600x140:duration=0.03,format=yuva420p[bar];[v0][host]overlay[one];
  [one][inset]overlay=1180:60[two];[two][bar]overlay=160:880"

# One way to do a job, as ffmpeg_peers reads it: way LABEL FRAMES DEVICE BEFORE GRAPH
way() {
  local IFS='|' line
  line="$*"
  echo "${line//$'\n'/}"
}

cpu_graphs() {
  local n scaler graph
  local linear=$sdr,zscale=transfer=linear,format=gbrpf32le
  local encoded=zscale=transfer=bt709:matrix=bt709:range=limited,format=yuv420p
  cpu() { way "$1" 100 '' '' "$2"; }
  case $1 in
    studio) cpu "colorkey, overlay" "$studio_graph" ;;
    grid)
      for scaler in zscale=size=480x270:filter=bicubic scale=480x270:flags=bicubic; do
        graph=
        for n in {0..15}; do graph+="[v$n]${scaler}[s$n];"; done
        cpu "${scaler%%=*}, xstack" "$graph$(printf '[s%d]' {0..15})xstack=grid=4x4"
      done ;;
    hdr)
      cpu "zscale, tonemap" "[v0]$pq,zscale=size=1920x1080:filter=bicubic:transfer=linear:npl=203:primaries=bt709,
        format=gbrpf32le,tonemap=mobius:peak=4.93:desat=0,$encoded"
      cpu scale "[v0]$pq,scale=1920x1080:flags=bicubic:out_color_matrix=bt709:out_primaries=bt709:out_transfer=bt709:intent=perceptual,
        format=yuv420p" ;;
    dissolve)
      cpu "zscale, blend" "[v0]${linear}[a];[v1]${linear}[b];[a][b]blend=all_mode=average,$encoded"
      way "blend, not in linear light" 1000 '' '' "[v0][v1]blend=all_mode=average" ;;
    convert) way "scale, chroma repeated" 1000 '' '' "[v0]$sdr,format=rgba" ;;
  esac
}

# gpu_graphs WORKLOAD resident|host
gpu_graphs() {
  local is_resident=0 once='' each=hwupload, down=,hwdownload,format=yuv420p
  if [[ $2 == resident ]]; then is_resident=1 once=,hwupload each='' down=''; fi
  # libplacebo moves frames itself, and so needs neither hwupload nor hwdownload.
  local placebo=libplacebo=w=1920:h=1080:downscaler=catmull_rom:disable_linear=1:dithering=none:peak_detect=0
  placebo+=:colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv
  case $1 in
    studio)
      way "CUDA filters" $((is_resident ? 20000 : 1000)) cuda "$sdr$once" \
        "[v0]${each}null[back];[v1]${each}chromakey_cuda=color=0x00b140:similarity=0.2:blend=0.1[host];
        [v2]${each}scale_cuda=640:360:interp_algo=bicubic[inset];[back][host]overlay_cuda[one];
        [one][inset]overlay_cuda=1206:112$down" ;;
    grid)
      way libplacebo 500 vulkan "$sdr$once" "$(printf '[v%d]' {0..15})$placebo:format=yuv420p:inputs=16:
        pos_x='480*mod(idx,4)':pos_y='270*floor(idx/4)':pos_w=480:pos_h=270" ;;
    hdr) way libplacebo $((is_resident ? 3000 : 500)) vulkan "$pq$once" "[v0]$placebo:format=yuv420p" ;;
    dissolve)
      way "blend_vulkan, not in linear light" $((is_resident ? 10000 : 1000)) vulkan "$sdr$once" \
        "[v0]${each}null[a];[v1]${each}null[b];[a][b]blend_vulkan=all_opacity=0.5$down" ;;
    convert) way libplacebo $((is_resident ? 10000 : 1000)) vulkan "$sdr$once" "[v0]$placebo:format=rgba:colorspace=gbr:range=pc" ;;
  esac
}

# One frame, repeated: gst_still NAME WIDTH HEIGHT FRAMES
gst_still() {
  echo "filesrc location=$1.yuv ! rawvideoparse width=$2 height=$3 format=i420 ! imagefreeze num-buffers=$4"
}

# gst_compose PAD-SETTINGS FORMAT SOURCES
gst_compose() {
  local words
  read -ra words <<<"compositor name=mix $1 ! video/x-raw,format=$2 ! videoconvert ! video/x-raw,format=I420 ! fakesink $3"
  gst-launch-1.0 --quiet "${words[@]}"
}

gstreamer_grid() {
  local pads=background=black sources='' n
  for n in {0..15}; do
    pads+=" sink_$n::xpos=$((n % 4 * 480)) sink_$n::ypos=$((270 * (n / 4))) sink_$n::width=480 sink_$n::height=270"
    sources+=" $(gst_still "tile$n" 1280 720 "$1") ! mix.sink_$n"
  done
  gst_compose "$pads" I420 "$sources"
}

gstreamer_studio() {
  gst_compose "sink_2::xpos=1206 sink_2::ypos=112 sink_2::width=640 sink_2::height=360" AYUV \
    "$(gst_still back 1920 1080 "$1") ! mix.sink_0 $(gst_still tile0 1280 720 "$1") ! mix.sink_2 \
    $(gst_still screen 1920 1080 "$1") ! alpha method=custom target-r=0 target-g=177 target-b=64 ! queue ! mix.sink_1"
}
