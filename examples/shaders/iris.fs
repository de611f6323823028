/*{
  "DESCRIPTION": "A transition: the next picture opens out of a point.",
  "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "startImage", "TYPE": "image" },
    { "NAME": "endImage", "TYPE": "image" },
    { "NAME": "progress", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1 },
    { "NAME": "centre", "LABEL": "Fractions, from the lower left", "TYPE": "point2D", "DEFAULT": [0.5, 0.5] },
    { "NAME": "softness", "LABEL": "Pixels", "TYPE": "float", "DEFAULT": 12, "MIN": 1, "MAX": 500 }
  ]
}*/

void main() {
  float farthest = length(max(centre, 1.0 - centre) * RENDERSIZE);
  float edge = progress * (farthest + softness);
  float outside = smoothstep(edge - softness, edge, distance(gl_FragCoord.xy, centre * RENDERSIZE));
  gl_FragColor = mix(IMG_THIS_PIXEL(endImage), IMG_THIS_PIXEL(startImage), outside);
}
