/*{
  "DESCRIPTION": "Whatever is bright leaves a trail that fades.",
  "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "half_life", "LABEL": "Seconds", "TYPE": "float", "DEFAULT": 0.3, "MIN": 0.01, "MAX": 10 },
    { "NAME": "wipe", "LABEL": "Clears the trails", "TYPE": "event" }
  ],
  "PASSES": [{ "TARGET": "trail", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$WIDTH / 2", "HEIGHT": "$HEIGHT / 2" }, {}]
}*/

void main() {
  vec4 now = IMG_THIS_NORM_PIXEL(inputImage);
  vec4 faded = wipe ? vec4(0.0) : IMG_THIS_NORM_PIXEL(trail) * exp2(-TIMEDELTA / half_life);
  gl_FragColor = max(now, faded);
}
