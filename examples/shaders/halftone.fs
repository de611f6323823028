/*{
  "DESCRIPTION": "Prints the picture in dots of cyan, magenta, yellow and black.",
  "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "pitch", "LABEL": "Pixels from dot to dot", "TYPE": "float", "DEFAULT": 10, "MIN": 2, "MAX": 100 },
    { "NAME": "paper", "LABEL": "The paper's colour", "TYPE": "color", "DEFAULT": [1, 0.98, 0.93, 1] }
  ]
}*/

vec4 inks_for(vec3 color) {
  float black = pow(1.0 - max(color.r, max(color.g, color.b)), 2.0);
  return vec4(1.0 - color / max(1.0 - black, 1e-4), black);
}

// How much of this pixel one ink covers. Each has a grid at an angle of its own, against moire.
float coverage(int ink, float degrees) {
  float angle = radians(degrees);
  mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
  vec2 at = turn * gl_FragCoord.xy / pitch;
  vec2 centre = floor(at) + 0.5;
  float amount = clamp(inks_for(IMG_PIXEL(inputImage, centre * turn * pitch).rgb)[ink], 0.0, 1.0);
  // The dot's area is the amount, until it has to fill the corners too.
  float radius = mix(sqrt(amount / 3.14159), 0.75, smoothstep(0.75, 1.0, amount)) * pitch;
  return clamp(radius - distance(at, centre) * pitch + 0.5, 0.0, min(radius, 1.0));
}

void main() {
  vec3 colored = 1.0 - vec3(coverage(0, 15.0), coverage(1, 75.0), coverage(2, 0.0));
  gl_FragColor = vec4(paper.rgb * colored * (1.0 - coverage(3, 45.0)), IMG_THIS_PIXEL(inputImage).a);
}
