#include "physics/field.h"

#include "physics/direct.h"
#include "product/product.h"
#include "storage/selection.h"

/* With no more rows or columns, direct sums are faster than a compressed matrix. */
enum { SHORT_SIDE = 128 };

/* The total field can be much weaker than the scattered one, so plain sums keep a margin. */
static const double MARGIN = 10;

static Status multiply_compressed(const Discretization *bem, BlockList list, LayerPotential layer,
                                  double *y) {
  minibem_settings settings = bem->settings;
  settings.matrix = MINIBEM_COMPRESSED;
  settings.device = MINIBEM_HOST;
  Operator op;
  Product product = {0};
  Status status = assemble_operator(&op, bem->context, list, &settings, 0, "field");
  if (!status)
    status = create_product(&product, &op, (minibem_strategy){.mode = MINIBEM_SERIALIZED},
                            layer.vector_count);
  if (!status)
    apply_product(&product, ALL_ROWS, layer.q, y);
  free_product(&product);
  free_operator(&op);
  return status;
}

/* Adds the layer's `count` values for each vector to those at `origin`, or in order, of
 * `length`. */
static void add_layer_values(LayerPotential layer, const double *values, size_t count,
                             const Index *origin, size_t length, int vector_count, double *sums) {
  size_t component_count = layer.wavenumber > 0 ? 2 : 1;
  for (size_t v = 0; v < (size_t)vector_count; v++)
    for (size_t i = 0; i < count * component_count; i++)
      sums[(v * length + (origin ? (size_t)origin[i / component_count] : i / component_count)) *
               component_count +
           i % component_count] +=
          layer.factor * values[v % layer.vector_count * count * component_count + i];
}

static Status add_field(const Discretization *bem, LayerPotential layer, ClusteredSpace target,
                        const Index *origin, size_t length, int vector_count, double *sums) {
  const ClusteredSpace *source = &layer.support;
  Integral integral = {{target.space, source->space},
                       layer.wavenumber,
                       bem->settings.tolerance / MARGIN,
                       .approach = -1};
  Index count = target.space->count;
  SCOPED_POOL(pool);
  double *values = pool_alloc(&pool, (size_t)layer.vector_count * count_components(&integral),
                              count * sizeof *values);
  Status status = synchronize_pool(bem->context, &pool);
  if (!status &&
      (MIN(count, source->space->count) <= SHORT_SIDE || get_storage(&bem->settings)->is_serial))
    status =
        multiply_directly(bem->context, integral,
                          box_union(cluster_tree_box(target.tree), cluster_tree_box(source->tree)),
                          layer.vector_count, layer.q, values);
  else if (!status)
    status = multiply_compressed(
        bem,
        (BlockList){
            {target.tree, source->tree}, 1, count_components(&integral), .integral = {integral}},
        layer, values);
  if (!status)
    add_layer_values(layer, values, count, origin, length, vector_count, sums);
  return status;
}

Status add_field_on_surface(const Discretization *bem, LayerPotential layer, ClusteredSpace target,
                            int vector_count, double *y) {
  return add_field(bem, layer, target, NULL, target.space->count, vector_count, y);
}

Status add_field_at_points(const Discretization *bem, LayerPotential layer, int side,
                           int vector_count, double *field) {
  const ClusterTree *trees = bem->points.tree;
  if (trees[side].space.count == 0)
    return MINIBEM_OK;
  return add_field(
      bem, layer, (ClusteredSpace){&trees[side], &trees[side].space}, trees[side].space.origin,
      (size_t)trees[OUTSIDE].space.count + trees[INSIDE].space.count, vector_count, field);
}

Status add_far_field(const Discretization *bem, LayerPotential layer, Index count,
                     const Vec3 *directions, int vector_count, double *f) {
  SCOPED_POOL(pool);
  Vec3 *waves = pool_alloc(&pool, count, sizeof *waves);
  double *values = pool_alloc(&pool, (size_t)2 * layer.vector_count, count * sizeof *values);
  Status status = synchronize_pool(bem->context, &pool);
  for (Index d = 0; !status && d < count; d++)
    waves[d] = vec3_scale(-layer.wavenumber, vec3_unit(directions[d]));
  Integral integral = {
      {NULL, layer.support.space}, layer.wavenumber, .tolerance = bem->settings.tolerance / MARGIN};
  if (!status)
    status = integrate_plane_waves(bem->context, integral, bem->mesh->box, count, waves,
                                   layer.vector_count, layer.q, values);
  layer.factor /= 4 * M_PI;
  if (!status)
    add_layer_values(layer, values, count, NULL, count, vector_count, f);
  return status;
}
