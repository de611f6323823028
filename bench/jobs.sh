# shellcheck shell=bash
# The five workloads, for Stagelight and for each peer. bench/compare reads this file.

# shellcheck disable=SC2034
workloads=(studio grid hdr dissolve convert)
tiles=$(echo tile{0..15})

# Eight noisy frames of each, uncompressed.
make_clips() {
  local footage=$1 n=0 name
  clip() {
    local name=$1 size=$2 pattern=$3 filters=$4 format=${5:-yuv420p} input
    input=(-f lavfi -i "$pattern=size=$size:rate=30")
    [[ -z $footage || $name == screen ]] || input=(-i "$footage")
    ffmpeg -v error -nostdin -y "${input[@]}" -an -frames:v 8 -c:v rawvideo \
      -vf "scale=$size,setsar=1,$filters,format=yuv420p,noise=alls=6:allf=t,format=$format" "$name.nut"
  }
  clip back 1920x1080 testsrc2 null
  clip next 1920x1080 smptehdbars hflip
  clip bright 3840x2160 testsrc2 null yuv420p10le
  clip screen 1920x1080 color "format=rgb24,drawbox=c=0x00b140:t=fill,drawbox=x=600:y=216:w=720:h=864:c=0xd8a070:t=fill,boxblur=2,scale=out_color_matrix=bt709"
  for name in $tiles; do clip "$name" 1280x720 testsrc2 "hue=h=$((22 * n++))"; done
  for name in back screen $tiles; do ffmpeg -v error -nostdin -y -i "$name.nut" -frames:v 1 "$name.yuv"; done
}

clips() {
  case $1 in
    studio) echo back screen tile0 ;;
    grid) echo "$tiles" ;;
    hdr) echo bright ;;
    dissolve) echo back next ;;
    convert) echo back ;;
  esac
}

scene() {
  local n
  echo '{ "canvas": { "size": [1920, 1080] }, "layers": ['
  case $1 in
    studio)
      echo '{ "file": "back.nut" }, { "file": "screen.nut", "effects": [{ "type": "chroma_key" }] },
        { "file": "tile0.nut", "position": [1206, 112], "size": [640, 360], "rotate": 10 },
        { "color": "#102040b3", "position": [160, 880], "size": [1600, 140] }' ;;
    grid)
      for n in {0..15}; do
        ((n == 0)) || echo ,
        echo "{ \"file\": \"tile$n.nut\", \"position\": [$((n % 4 * 480)), $((270 * (n / 4)))], \"size\": [480, 270] }"
      done ;;
    hdr)
      echo '{ "file": "bright.nut",
        "color_tags": { "matrix": "bt2020nc", "transfer": "smpte2084", "primaries": "bt2020" } }' ;;
    dissolve) echo '{ "file": "back.nut" }, { "file": "next.nut", "opacity": 0.5 }' ;;
    convert) echo '{ "file": "back.nut" }' ;;
  esac
  echo '] }'
}

# A label and a filter graph on each line.
ffmpeg_graphs() {
  local n scaler graph
  local sdr=setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv
  local pq=setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084:range=tv
  local linear=$sdr,zscale=transfer=linear,format=gbrpf32le
  local encoded=zscale=transfer=bt709:matrix=bt709:range=limited,format=yuv420p
  case $1 in
    studio)
      echo "colorkey, overlay|[v1]colorkey=color=0x00b140:similarity=0.2:blend=0.1,despill[host];" \
        "[v2]scale=640x360,format=yuva420p,rotate=PI/18:ow=694:oh=466:fillcolor=none[inset];" \
        "color=0x102040@0.7:size=1600x140:duration=0.03,format=yuva420p[bar];[v0][host]overlay[one];" \
        "[one][inset]overlay=1180:60[two];[two][bar]overlay=160:880" ;;
    grid)
      for scaler in zscale=size=480x270:filter=bicubic scale=480x270:flags=bicubic; do
        graph=
        for n in {0..15}; do graph+="[v$n]${scaler}[s$n];"; done
        echo "${scaler%%=*}, xstack|$graph$(printf '[s%d]' {0..15})xstack=grid=4x4"
      done ;;
    hdr)
      echo "zscale, tonemap|[v0]$pq,zscale=size=1920x1080:filter=bicubic:transfer=linear:npl=203:primaries=bt709," \
        "format=gbrpf32le,tonemap=mobius:peak=4.93:desat=0,$encoded"
      echo "scale|[v0]$pq,scale=1920x1080:flags=bicubic:out_color_matrix=bt709:out_primaries=bt709:out_transfer=bt709:intent=perceptual,format=yuv420p" ;;
    dissolve)
      echo "zscale, blend|[v0]${linear}[a];[v1]${linear}[b];[a][b]blend=all_mode=average,$encoded"
      echo "blend, not in linear light|[v0][v1]blend=all_mode=average" ;;
    convert) echo "scale, chroma repeated|[v0]$sdr,format=rgba" ;;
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
