// What three.js leaves undone of a skin: moving its lines and points, and hiding the shapes of a hidden joint.
import {
  Line,
  Matrix4,
  Mesh,
  Points,
  Vector3,
  type BufferAttribute,
  type InterleavedBufferAttribute,
  type Object3D,
  type Skeleton,
} from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

type Shapes = Mesh | Line | Points;
type Attribute = BufferAttribute | InterleavedBufferAttribute;

function shows(object: Object3D | null): boolean {
  return !object || (object.visible && shows(object.parent));
}

/** Shapes of one kind whose vertices follow joints. */
export class Skinned {
  private readonly joints: Attribute;
  private readonly weights: Attribute;
  private readonly resting: Attribute;
  private readonly indices: number[];
  private hidden = "";

  constructor(
    private readonly shapes: Shapes,
    private readonly skeleton: Skeleton,
  ) {
    const geometry = (shapes.geometry = shapes.geometry.clone()); // others may share it
    [this.joints, this.weights] = [geometry.getAttribute("skinIndex"), geometry.getAttribute("skinWeight")];
    this.resting = geometry.getAttribute("position").clone();
    this.indices = [...(geometry.index?.array ?? Array(this.resting.count).keys())];
    geometry.setIndex(this.indices);
  }

  /** Follows the joints, whose matrices must be up to date. */
  update(): void {
    this.hide();
    if (!(this.shapes instanceof Mesh)) this.move();
  }

  private hide(): void {
    const hidden = this.skeleton.bones.map((bone) => !shows(bone));
    if (hidden.join() === this.hidden) return;
    this.hidden = hidden.join();
    const isHidden = (vertex: number): boolean =>
      [0, 1, 2, 3].some((i) => this.weights.getComponent(vertex, i) > 0 && hidden[this.joints.getComponent(vertex, i)]);
    const corners = this.shapes instanceof Mesh ? 3 : this.shapes instanceof Line ? 2 : 1;
    const kept: number[] = [];
    for (let at = 0; at < this.indices.length; at += corners) {
      const shape = this.indices.slice(at, at + corners);
      if (!shape.some(isHidden)) kept.push(...shape);
    }
    const { geometry } = this.shapes;
    geometry.index?.set(kept);
    if (geometry.index) geometry.index.needsUpdate = true;
    geometry.setDrawRange(0, kept.length);
  }

  private move(): void {
    const { bones, boneInverses } = this.skeleton;
    const toOwn = this.shapes.matrixWorld.clone().invert();
    const moves = bones.map((bone, i) =>
      toOwn
        .clone()
        .multiply(bone.matrixWorld)
        .multiply(boneInverses[i] ?? new Matrix4()),
    );
    const positions = this.shapes.geometry.getAttribute("position");
    const [sum, part] = [new Vector3(), new Vector3()];
    for (let vertex = 0; vertex < positions.count; vertex++) {
      sum.set(0, 0, 0);
      for (const i of [0, 1, 2, 3]) {
        const move = moves[this.joints.getComponent(vertex, i)];
        if (move)
          sum.addScaledVector(part.fromBufferAttribute(this.resting, vertex).applyMatrix4(move), this.weights.getComponent(vertex, i));
      }
      positions.setXYZ(vertex, sum.x, sum.y, sum.z);
    }
    positions.needsUpdate = true;
  }
}

export function isShapes(object: Object3D): object is Shapes {
  return object instanceof Mesh || object instanceof Line || object instanceof Points;
}

export async function skinnedIn({ scene, parser }: GLTF): Promise<Skinned[]> {
  const { nodes = [] } = parser.json as { nodes?: { skin?: number }[] };
  const nodeOf = (object: Object3D | null): number | undefined => (object ? parser.associations.get(object)?.nodes : undefined);
  const all: Shapes[] = [];
  scene.traverse((object) => isShapes(object) && object.geometry.hasAttribute("skinIndex") && all.push(object));
  const found: Skinned[] = [];
  for (const shapes of all) {
    // The primitives of a mesh that has several lie below its node.
    const skin = nodes[nodeOf(shapes) ?? nodeOf(shapes.parent) ?? -1]?.skin;
    if (skin !== undefined) found.push(new Skinned(shapes, (await parser.getDependency("skin", skin)) as Skeleton));
  }
  return found;
}
