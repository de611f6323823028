// What the shaders for meshes and reliefs are given. The planner includes this file too, as C++.

#ifdef __cplusplus
#define GLM(type) glm::type
#else
#define GLM(type) type
#endif

struct MeshArguments {
  GLM(mat4) to_clip;
  GLM(mat4) gamut;         // From a vertex's colour to the texture's primaries.
  GLM(vec2) size;          // Of the target.
  GLM(ivec2) cells;        // Of a relief; 0 for a mesh.
  GLM(vec2) relief_size;   // Its width and its depth.
  float shading;
  float radius;            // Of points and lines, in pixels.
  int primitive;           // As in stagelight::Primitive.
  int indexed_vertices;    // How many lie before the indices; 0 if there are no indices.
  int has_texture;
  int antialias;
  int rounds;
  int padding_0, padding_1, padding_2;
};

#undef GLM
