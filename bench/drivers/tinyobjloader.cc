#include <tiny_obj_loader.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "common.h"

namespace {

constexpr char kMaterials[] = R"(# Every kind of statement.
newmtl red
Ka 0.1 0.2 0.3
Kd 1 0 0
Ks .5 .5 5e-1
Kt 0 1 0
Ke 1 1 0
Ni 1.5
Ns 96
illum 2
d 0.5
Tr 0.25
Pr 0.1
Pm 0.2
Ps 0.3
Pc 0.4
Pcr 0.5
aniso 0.6
anisor 0.7
map_Ka -blendu off -blendv on -clamp on -boost 2 ambient.png
map_Kd -o 1 2 3 -s 4 5 -t 6 -mm 0.1 0.9 -texres 64 a diffuse.png
map_Ks -colorspace linear specular.png
map_Ns highlight.png
bump -bm 0.5 -imfchan r bump.png
map_d alpha.png
disp displacement.png
refl -type cube_top reflection.png
map_Pr roughness.png
map_Pm metal.png
map_Ps sheen.png
map_Ke glow.png
norm normal.png
other value

newmtl blue
map_Kd blue.png
)";

// Stars with more and more points, which are concave and so hard to cut into triangles.
std::string MakeModel() {
  std::ostringstream text;
  text << "mtllib absent.mtl model.mtl\r\n";
  for (int corners = 3; corners < 40; corners++) {
    text << (corners % 3 ? "g star " : "o star") << corners << "\ns " << corners % 4 << "\n";
    text << "usemtl " << (corners % 5 == 0 ? "absent" : corners % 2 ? "red" : "blue") << "\n";
    for (int i = 0; i < corners; i++) {
      const double radius = i % 2 ? 1e-2 : 3, angle = 2 * M_PI * i / corners;
      text << "v " << radius * cos(angle) << ' ' << radius * sin(angle) << ' ' << corners
           << " 1 0.5 0\nvn 0 0 -1\nvt " << draw() % 100 / 99.0 << " +1.5E-1\n";
    }
    text << "f";
    for (int i = -corners; i < 0; i++) {
      const char* rest[] = {"", "/1", "//2", "/-1/-2"};
      text << ' ' << i << rest[corners % 4];
    }
    text << "\nl 1 2/1 3\np 1 -1\nvw 0 1 0.25 2 0.75\nt crease 2/1/1 1 2 0.5 name\ns off\n";
  }
  return text.str();
}

template <typename Value>
void Digest(const std::vector<Value>& values) {
  print_digest("values", values.data(), values.size() * sizeof(Value));
}

void Print(const tinyobj::material_t& m) {
  printf("%s %d %zu\n", m.name.c_str(), m.illum, m.unknown_parameter.size());
  Digest<float>({m.ambient[1], m.diffuse[0], m.specular[2], m.transmittance[1], m.emission[0],
                 m.ior, m.shininess, m.dissolve, m.roughness, m.metallic, m.sheen, m.anisotropy});
  for (const auto& name :
       {m.ambient_texname, m.diffuse_texname, m.bump_texname, m.normal_texname}) {
    puts(name.c_str());
  }
  for (const auto& o : {m.ambient_texopt, m.diffuse_texopt, m.bump_texopt, m.reflection_texopt}) {
    printf("%d %d %d %c ", o.type, o.clamp, o.blendu, o.imfchan);
    Digest<float>({o.sharpness, o.contrast, o.origin_offset[2], o.scale[1], o.bump_multiplier});
  }
}

void Print(const tinyobj::ObjReader& reader) {
  printf("%d %s %s\n", reader.Valid(), reader.Warning().c_str(), reader.Error().c_str());
  const auto& all = reader.GetAttrib();
  for (const auto& values : {all.vertices, all.normals, all.texcoords, all.colors}) Digest(values);
  for (const auto& skin : all.skin_weights) Digest(skin.weightValues);
  for (const auto& shape : reader.GetShapes()) {
    puts(shape.name.c_str());
    Digest(shape.mesh.indices);
    Digest(shape.mesh.num_face_vertices);
    Digest(shape.mesh.material_ids);
    Digest(shape.mesh.smoothing_group_ids);
    Digest(shape.lines.indices);
    Digest(shape.points.indices);
    for (const auto& tag : shape.mesh.tags) Digest(tag.intValues);
  }
  for (const auto& material : reader.GetMaterials()) Print(material);
}

void LoadWithCallbacks(const std::string& model) {
  tinyobj::callback_t on;
  on.vertex_cb = [](void*, float x, float y, float z, float w) { Digest<float>({x, y, z, w}); };
  on.normal_cb =
      on.texcoord_cb = [](void*, float x, float y, float z) { Digest<float>({x, y, z}); };
  on.index_cb = [](void*, tinyobj::index_t* i, int n) { print_digest("face", i, n * sizeof *i); };
  on.usemtl_cb = [](void*, const char* name, int id) { printf("%s %d\n", name, id); };
  on.mtllib_cb = [](void*, const tinyobj::material_t* materials, int) { Print(*materials); };
  on.group_cb = [](void*, const char** names, int count) { puts(names[count - 1]); };
  on.object_cb = [](void*, const char* name) { puts(name); };
  std::istringstream stream(model);
  tinyobj::MaterialFileReader materials(".");
  std::string warning, error;
  printf("%d\n", LoadObjWithCallback(stream, on, nullptr, &materials, &warning, &error));
  puts((warning + error).c_str());
}

}  // namespace

int main() {
  const std::string model = MakeModel();
  std::ofstream("model.obj") << model;
  std::ofstream("model.mtl") << kMaterials;
  for (const bool triangulate : {false, true}) {
    tinyobj::ObjReaderConfig config;
    config.triangulate = config.vertex_color = triangulate;
    for (const char* path : {"model.obj", "absent.obj"}) {
      tinyobj::ObjReader reader;
      reader.ParseFromFile(path, config);
      Print(reader);
    }
    for (const char* ending : {"", "f 0 0 0", "f 1 2", "l 0", "g\nf 9999/9999/9999 1 2"}) {
      tinyobj::ObjReader reader;
      reader.ParseFromString(model + ending, kMaterials, config);
      Print(reader);
    }
  }
  LoadWithCallbacks(model);
}
