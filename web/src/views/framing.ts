// What a model's first view frames.
import { Box3, Mesh, Vector3, type Object3D } from "three";

/** Counts only the vertices that shapes use, as models hold far-off points for other ends. */
function boxOf(mesh: Mesh): Box3 {
  const [box, point] = [new Box3(), new Vector3()];
  const { index, attributes } = mesh.geometry;
  for (let i = 0; i < (index ?? attributes.position ?? { count: 0 }).count; i++) {
    box.expandByPoint(mesh.getVertexPosition(index?.getX(i) ?? i, point).applyMatrix4(mesh.matrixWorld));
  }
  return box;
}

const sizeOf = (box: Box3): number => box.getSize(new Vector3()).length();

/** Returns the box around what shows: not pieces that a script has hidden, and not specks far from all the rest. */
export function visibleBounds(model: Object3D): Box3 {
  const boxes: Box3[] = [];
  model.updateMatrixWorld(true);
  model.traverseVisible((object) => {
    if (object instanceof Mesh && object.matrixWorld.getMaxScaleOnAxis() > 0) boxes.push(boxOf(object as Mesh));
  });
  const largest = boxes.reduce((most, box) => Math.max(most, sizeOf(box)), 0);
  const bulk = boxes.filter((box) => sizeOf(box) >= largest / 5).reduce((all, box) => all.union(box), new Box3());
  const near = bulk.clone().expandByScalar(sizeOf(bulk));
  const all = boxes.filter((box) => near.intersectsBox(box)).reduce((sum, box) => sum.union(box), bulk);
  if (all.isEmpty()) all.setFromObject(model);
  return all.isEmpty() ? all.setFromCenterAndSize(new Vector3(), new Vector3(1, 1, 1)) : all;
}
