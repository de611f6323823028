/*{
  "DESCRIPTION": "Curtains of light over a night sky.",
  "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "speed", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 10 },
    { "NAME": "hem", "LABEL": "At a curtain's foot", "TYPE": "color", "DEFAULT": [0.1, 1, 0.55, 1] },
    { "NAME": "crown", "LABEL": "Higher up", "TYPE": "color", "DEFAULT": [0.6, 0.2, 1, 1] }
  ]
}*/

#define CURTAINS 4

void main() {
  vec2 at = gl_FragCoord.xy / RENDERSIZE.y;
  float time = TIME * speed;
  vec3 light = mix(vec3(0.0, 0.012, 0.03), vec3(0.002, 0.001, 0.012), at.y);
  for (int i = 0; i < CURTAINS; ++i) {
    float n = float(i);
    float x = at.x * (1.0 + 0.3 * n) + 2.4 * n;
    float foot = 0.2 + 0.13 * n + 0.09 * sin(2.3 * x + 0.4 * time) + 0.03 * sin(6.1 * x - 0.7 * time);
    float above = at.y - foot;
    float folds = 0.7 + 0.3 * sin(31.0 * x + 3.0 * sin(9.0 * x + time));
    float glow = smoothstep(-0.04, 0.03, above) * exp(-max(above, 0.0) * 6.0 / folds);
    vec3 tint = mix(hem.rgb, crown.rgb, smoothstep(0.0, 0.3, above));
    light += tint * tint * glow * (0.55 + 0.45 * sin(1.7 * x + 0.3 * time)) / (1.0 + 0.5 * n);
  }
  gl_FragColor = vec4(sqrt(1.0 - exp(-light)), 1.0);
}
