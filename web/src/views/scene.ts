// All that needs three.js, which the page loads only once it shows a model.
import {
  AnimationMixer,
  Box3,
  Color,
  DirectionalLight,
  DoubleSide,
  GridHelper,
  Group,
  HemisphereLight,
  LoopOnce,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  PerspectiveCamera,
  Scene,
  Sphere,
  Vector3,
  WebGLRenderer,
  type AnimationAction,
  type BufferGeometry,
  type Material,
  type Object3D,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { GLTFLoader, type GLTF } from "three/addons/loaders/GLTFLoader.js";
import { visibleBounds } from "./framing";
import { isShapes, skinnedIn, type Skinned } from "./skins";

export type Look = "textured" | "shaded" | "wireframe";

export interface Piece {
  /** Finds it again in the same model with other options. */
  id: string;
  name: string;
  depth: number;
  layer?: string;
  object: { visible: boolean };
}

export interface Outline {
  pieces: Piece[];
  cameras: string[];
  clips: { name: string; seconds: number }[];
}

type AnyMesh = Mesh<BufferGeometry, Material>;

/** The loader makes names safe for its own use, and keeps the true one aside. */
function nameOf(object: Object3D): string {
  return (object.userData.name as string | undefined) ?? object.name;
}

export class ModelScene {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly eye = new PerspectiveCamera(35);
  private readonly controls: OrbitControls;
  private readonly plain = {
    shaded: new MeshLambertMaterial({ color: 0xc9c0b4, flatShading: true, side: DoubleSide }),
    wireframe: new MeshBasicMaterial({ color: 0xd9692f, wireframe: true }),
  };
  private readonly own = new Map<AnyMesh, Material>();
  private model: Object3D = new Group();
  private skinned: Skinned[] = [];
  private gltf?: GLTF;
  private mixer?: AnimationMixer;
  private action?: AnimationAction;
  private grid?: GridHelper;
  private through?: PerspectiveCamera;
  private resting = new Box3();
  private pending = 0;
  private steered = false;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true, preserveDrawingBuffer: true });
    this.renderer.setPixelRatio(devicePixelRatio);
    this.controls = new OrbitControls(this.eye, canvas);
    this.controls.addEventListener("change", () => this.redraw());
    this.controls.addEventListener("start", () => (this.steered = true));
    const sun = new DirectionalLight(0xffffff, 1.9);
    sun.position.set(-0.6, 0.8, 1);
    this.eye.add(sun, sun.target);
    this.scene.add(this.eye, new HemisphereLight(0xffffff, 0x40382f, 1.2));
  }

  /** Shows a GLB file in place of the last, from the same point of view. */
  async load(data: ArrayBuffer, signal: AbortSignal): Promise<Outline> {
    const gltf = await new GLTFLoader().parseAsync(data, "");
    const skinned = await skinnedIn(gltf);
    signal.throwIfAborted();
    const isFirst = !this.gltf;
    this.unload();
    gltf.animations = gltf.animations.filter((clip) => clip.tracks.length > 0); // the first only makes editors open at rest
    this.gltf = gltf;
    this.skinned = skinned;
    this.scene.add((this.model = gltf.scene));
    this.mixer = new AnimationMixer(this.model);
    const pieces: Piece[] = [];
    const namesakes = new Map<string, number>();
    const add = (object: Object3D, depth: number): void => {
      const name = nameOf(object);
      const rank = namesakes.get(name) ?? 0;
      namesakes.set(name, rank + 1);
      pieces.push({ id: `${rank} ${name}`, name, depth, layer: object.userData.layer as string | undefined, object });
    };
    const visit = (object: Object3D, depth: number): void => {
      const isPiece = object !== gltf.scene && gltf.parser.associations.get(object)?.nodes !== undefined;
      if (isPiece) add(object, depth);
      if (object.userData.hidden) object.visible = false;
      if (object instanceof Mesh) this.own.set(object as AnyMesh, (object as AnyMesh).material);
      object.frustumCulled = false; // a clip may carry a skin out of its resting bounds
      for (const child of object.children) visit(child, depth + Number(isPiece));
    };
    visit(gltf.scene, 0);
    if (isFirst) {
      this.resting = visibleBounds(this.model);
      this.reset();
    }
    return {
      pieces,
      cameras: gltf.cameras.map(nameOf),
      clips: gltf.animations.map((clip) => ({ name: clip.name, seconds: clip.duration })),
    };
  }

  /** Keeps the model fitted to its canvas, until the user steers. */
  resize(): void {
    if (this.gltf && !this.steered) this.reset();
    else this.redraw();
  }

  reset(): void {
    this.steered = false;
    const box = this.resting;
    const { center, radius } = box.getBoundingSphere(new Sphere());
    const size = radius || 1;
    const narrowness = Math.min(this.canvas.clientWidth / this.canvas.clientHeight || 1, 1);
    const distance = size / Math.sin((this.eye.fov * Math.PI) / 360) / narrowness;
    this.eye.position.copy(center).addScaledVector(new Vector3(0.55, 0.42, 0.8).normalize(), distance);
    Object.assign(this.eye, { near: size / 100, far: size * 100 });
    Object.assign(this.controls, { minDistance: size / 20, maxDistance: size * 30 });
    this.controls.target.copy(center);
    this.controls.update();

    this.grid?.removeFromParent().dispose();
    const gray = new Color(0x8a8178);
    this.grid = new GridHelper(size * 3, 12, gray, gray);
    Object.assign(this.grid.material, { transparent: true, opacity: 0.22, depthWrite: false });
    this.grid.position.set(center.x, box.min.y - size / 300, center.z);
    this.scene.add(this.grid);
    this.redraw();
  }

  setLook(look: Look): void {
    for (const [mesh, own] of this.own) mesh.material = look === "textured" ? own : this.plain[look];
    this.redraw();
  }

  /** Looks through one of the model's cameras, or with -1 orbits freely. */
  setCamera(index: number): void {
    const camera = this.gltf?.cameras[index];
    this.through = camera instanceof PerspectiveCamera ? camera : undefined;
    this.controls.enabled = !this.through;
    this.redraw();
  }

  /** Poses the model at a time of a clip, or with -1 at rest. */
  pose(index: number, seconds: number): void {
    const clip = this.gltf?.animations[index];
    if (this.action?.getClip() !== clip) {
      this.mixer?.stopAllAction();
      this.action = clip && this.mixer?.clipAction(clip).setLoop(LoopOnce, 1).play();
    }
    if (this.action) Object.assign(this.action, { time: seconds, paused: true });
    this.mixer?.update(0);
    this.redraw();
  }

  redraw(): void {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.render();
    });
  }

  close(): void {
    cancelAnimationFrame(this.pending);
    this.pending = -1;
    this.unload();
    this.controls.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss(); // browsers allow only a few at once
  }

  private render(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    if (this.canvas.width !== Math.floor(width * devicePixelRatio) || this.canvas.height !== Math.floor(height * devicePixelRatio)) {
      this.renderer.setSize(width, height, false);
    }
    this.eye.aspect = width / height;
    this.eye.updateProjectionMatrix();
    const camera = this.through ?? this.eye;
    const shown = Math.min(width, height * camera.aspect);
    this.renderer.setViewport((width - shown) / 2, (height - shown / camera.aspect) / 2, shown, shown / camera.aspect);
    if (this.grid) this.grid.visible = !this.through;
    this.model.updateMatrixWorld();
    for (const skinned of this.skinned) skinned.update();
    this.renderer.render(this.scene, camera);
  }

  private unload(): void {
    this.model.traverse((object) => isShapes(object) && object.geometry.dispose());
    for (const material of this.own.values()) {
      (material as MeshBasicMaterial).map?.dispose();
      material.dispose();
    }
    this.own.clear();
    this.model.removeFromParent();
  }
}
