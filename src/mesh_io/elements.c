#include "mesh_io/elements.h"

#include "mesh_io/readers.h"

#include <string.h>

/* Corners are digits, in Gmsh's order, and faces run anticlockwise as seen from outside. At second
 * order the middle nodes of the edges follow the corners, in the order of `edges`. */
typedef struct ElementShape {
  int corner_count;
  const char *faces[7], *edges;
} ElementShape;

static const ElementShape triangle = {3, {"012"}, "01 12 02"};
static const ElementShape quadrangle = {4, {"0123"}, "01 12 23 03"};
static const ElementShape tetrahedron = {4, {"021", "013", "032", "123"}, "01 12 02 03 23 13"};
static const ElementShape hexahedron = {
    8, {"0321", "0154", "0473", "1265", "2376", "4567"}, "01 03 04 12 15 23 26 37 45 47 56 67"};
static const ElementShape prism = {
    6, {"021", "345", "0143", "0352", "1254"}, "01 02 03 12 14 25 34 35 45"};
static const ElementShape pyramid = {
    5, {"0321", "014", "124", "234", "304"}, "01 03 04 12 14 23 24 34"};

const ElementType *get_element_type(int64_t code) {
  static const ElementType types[] = {
      [1] = {1, 2, NULL},         [2] = {2, 3, &triangle},      [3] = {2, 4, &quadrangle},
      [4] = {3, 4, &tetrahedron}, [5] = {3, 8, &hexahedron},    [6] = {3, 6, &prism},
      [7] = {3, 5, &pyramid},     [8] = {1, 3, NULL},           [9] = {2, 6, &triangle},
      [10] = {2, 9, &quadrangle}, [11] = {3, 10, &tetrahedron}, [12] = {3, 27, &hexahedron},
      [13] = {3, 18, &prism},     [14] = {3, 14, &pyramid},     [15] = {0, 1, NULL},
      [16] = {2, 8, &quadrangle}, [17] = {3, 20, &hexahedron},  [18] = {3, 15, &prism},
      [19] = {3, 13, &pyramid}};
  return code >= 1 && code < (int64_t)LENGTH(types) ? &types[code] : NULL;
}

typedef struct ElementFace {
  int count;
  Index corner[4], middle[4]; /* middle[k] follows corner[k]; NONE at first order */
  Index group_set;
  bool shared;
  double owner; /* a hash of the first element that has this face */
} ElementFace;

static ElementFace create_face(const ElementType *type, const char *digits, const Index *node,
                               Index group_set) {
  const ElementShape *shape = type->shape;
  ElementFace face = {.count = (int)strlen(digits), .middle = {NONE}, .group_set = group_set};
  for (int k = 0; k < face.count; k++) {
    char from = digits[k], to = digits[(k + 1) % face.count];
    char edge[] = {(char)MIN(from, to), (char)MAX(from, to), 0};
    face.corner[k] = node[from - '0'];
    if (type->node_count > shape->corner_count)
      face.middle[k] = node[shape->corner_count + (strstr(shape->edges, edge) - shape->edges) / 3];
  }
  return face;
}

/* At second order the corners are cut off, which leaves the polygon of the middle nodes. */
static Status add_face(RawMesh *raw, ElementFace face) {
  if (face.middle[0] == NONE)
    return add_polygon(raw, face.count, face.corner, face.group_set);
  raw->changes[SPLIT_SECOND_ORDER]++;
  raw->changes[SPLIT_POLYGONS] -= face.count > 3; /* it is counted once */
  Status status = MINIBEM_OK;
  for (int k = 0; k < face.count && !status; k++)
    status = add_raw_triangle(raw, face.middle[(k + face.count - 1) % face.count], face.corner[k],
                              face.middle[k], face.group_set);
  return status ? status : add_polygon(raw, face.count, face.middle, face.group_set);
}

/* Three corners identify a face: of a quadrangle, all but the largest. */
static Key get_face_key(const ElementFace *face) {
  const Index *corner = face->corner;
  Key key = triangle_key(corner[0], corner[1], corner[2]);
  return face->count == 3 || corner[3] > key.c
             ? key
             : triangle_key((Index)key.a, (Index)key.b, corner[3]);
}

/* Format 2.2 repeats an element for each of its groups, and a repetition is not a neighbour. */
static Status add_volume_element(RawMesh *raw, Volume *volume, const ElementType *type,
                                 const Index *node, Index group_set) {
  Pool *pool = volume->face_table.pool;
  double owner = 0;
  for (int k = 0; k < type->shape->corner_count; k++)
    owner += noise((uint64_t)node[k]);
  for (const char *const *digits = type->shape->faces; *digits; digits++) {
    ElementFace face = create_face(type, *digits, node, group_set);
    face.owner = owner;
    Index *index = table_put(&volume->face_table, get_face_key(&face));
    if (*index == NONE) {
      *index = volume->face_count;
      POOL_APPEND(pool, volume->faces, volume->face_count, face);
    }
    if (pool->failed)
      break;
    ElementFace *first = &volume->faces[*index];
    first->shared |= first->owner != owner;
    if (!first->shared)
      first->group_set = unite_sets(&raw->groups, first->group_set, group_set);
  }
  return pool_status(pool);
}

Status add_element(RawMesh *raw, Volume *volume, const ElementType *type, const Index *node,
                   Index group_set) {
  if (type->dimension == 2)
    return add_face(raw, create_face(type, type->shape->faces[0], node, group_set));
  if (type->dimension == 3) {
    volume->element_count++;
    return raw->triangle_count ? MINIBEM_OK
                               : add_volume_element(raw, volume, type, node, group_set);
  }
  raw->changes[IGNORED_LINES]++;
  return MINIBEM_OK;
}

Status add_volume_boundary(RawMesh *raw, Volume *volume) {
  bool is_used = raw->triangle_count == 0;
  raw->changes[is_used ? BOUNDED_VOLUMES : IGNORED_VOLUMES] = volume->element_count;
  Status status = MINIBEM_OK;
  for (Index f = 0; is_used && f < volume->face_count && !status; f++)
    if (!volume->faces[f].shared)
      status = add_face(raw, volume->faces[f]);
  return status;
}
