#!/usr/bin/env bash
# xvfb-run vlc_test.sh PLAYER
# shellcheck source=tests/embedding/support.sh
source "$(dirname "$0")/support.sh"
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT

screenshot() {
  ffmpeg -v error -y -f x11grab -draw_mouse 0 -video_size 640x480 -i "$DISPLAY" -frames:v 1 \
    -pix_fmt rgba -f rawvideo screen.rgba
}

# Resizes the window, and waits for the picture's right half to reach X,Y.
resize_until_blue() {
  for ((SECONDS = 0; SECONDS < 40; )); do
    xdotool windowmove "$window" 0 0 windowsize "$window" "$1" "$2"
    screenshot
    if has_pixel screen.rgba 640 "$3" "$4" "40 60 200" 4; then return; fi
    sleep 0.1
  done
  fail "a window of $1x$2 shows $seen at $3,$4: $(cat log)"
}

# 2:1, red then blue. 100 rows are not whole macroblocks, so the decoder pads them.
halves="color=0xc83c28:200x100:5:d=120,drawbox=100:0:100:100:0x283cc8:fill"
ffmpeg -v error -f lavfi -i "$halves" -c:v libx264 -preset ultrafast -pix_fmt yuv420p i420.mp4
ffmpeg -v error -f lavfi -i "$halves" -c:v rawvideo -pix_fmt nv12 nv12.avi

for clip in i420.mp4 nv12.avi; do
  "$1" "$clip" --aout=dummy >log 2>&1 &
  player=$!
  window=$(timeout 30 xdotool search --sync --onlyvisible --name '^Stagelight$')

  resize_until_blue 400 400 220 200
  expect_pixel screen.rgba 640 100 101 "200 60 40" 4
  expect_pixel screen.rgba 640 100 298 "200 60 40" 4
  expect_pixel screen.rgba 640 100 98 "0 0 0"
  expect_pixel screen.rgba 640 100 301 "0 0 0"

  resize_until_blue 600 100 398 5
  expect_pixel screen.rgba 640 201 50 "200 60 40" 4
  expect_pixel screen.rgba 640 198 50 "0 0 0"
  expect_pixel screen.rgba 640 401 50 "0 0 0"

  xdotool mousemove 300 50 windowfocus "$window" key q
  wait "$player" || fail "the player failed: $(cat log)"
  if grep Validation log; then fail "the validation layer complained"; fi
done
