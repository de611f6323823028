# shellcheck shell=bash
# The five workloads: their clips and their scenes.

# shellcheck disable=SC2034
workloads=(studio grid hdr dissolve convert)
tiles=$(echo tile{0..15})
sdr=setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv

# A pattern's subject covers 30% of its screen.
green_screen="color=size=1920x1080:rate=30,format=rgb24,drawbox=c=0x00b140:t=fill,drawbox=x=600:y=216:w=720:h=864:c=0xd8a070:t=fill,boxblur=2"

# make_clip FILE SOURCE PATTERN SIZE FILTERS FFMPEG-OPTION...
# A noisy clip of the file SOURCE, which may be a still, or of the pattern if that is empty. It is tagged
# as SDR whatever it was, so that all programs have the same job.
make_clip() {
  local file=$1 source=$2 pattern=$3 size=$4 filters=$5 input
  shift 5
  input=(-f lavfi -i "$pattern")
  if [[ $source == *.jpg || $source == *.png ]]; then
    input=(-loop 1 -i "$source")
  elif [[ $source ]]; then
    input=(-stream_loop -1 -i "$source")
  fi
  ffmpeg -v error -nostdin -y "${input[@]}" -an -r 30 \
    -vf "setpts=N/30/TB,scale=$size:out_color_matrix=bt709:out_range=tv,setsar=1,format=yuv420p,$filters,noise=alls=6:allf=t,$sdr" \
    "$@" "$file"
}

# Eight frames of each, uncompressed.
make_clips() {
  local footage=$1 screen=$2 n=0 name raw=(-frames:v 8 -c:v rawvideo)
  make_clip back.nut "$footage" testsrc2=size=1920x1080:rate=30 1920x1080 null "${raw[@]}"
  make_clip next.nut "$footage" smptehdbars=size=1920x1080:rate=30 1920x1080 hflip "${raw[@]}"
  make_clip bright.nut "$footage" testsrc2=size=3840x2160:rate=30 3840x2160 null "${raw[@]}" -pix_fmt yuv420p10le
  make_clip screen.nut "$screen" "$green_screen" 1920x1080 null "${raw[@]}"
  for name in $tiles; do
    make_clip "$name.nut" "$footage" testsrc2=size=1280x720:rate=30 1280x720 "hue=h=$((22 * n++))" "${raw[@]}"
  done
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
