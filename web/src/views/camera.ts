import type { HTMLAttributes } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Size } from "../lib/hooks";
import { clamp } from "../lib/numbers";
import type { Area } from "../lib/types";
import type { Camera } from "./tiles";

function centred(bounds: Area, canvas: Size, scale: number): Camera {
  return {
    scale,
    x: Math.round(canvas.width / 2 - (bounds.x + bounds.width / 2) * scale),
    y: Math.round(canvas.height / 2 - (bounds.y + bounds.height / 2) * scale),
  };
}

function fitted(bounds: Area, canvas: Size): Camera {
  const fit = 0.94 * Math.min(canvas.width / Math.max(bounds.width, 1), canvas.height / Math.max(bounds.height, 1));
  return centred(bounds, canvas, fit >= 1 ? Math.min(Math.floor(fit), Math.round(10 * devicePixelRatio)) : fit || 1);
}

/** Leaves the camera where at least a little of the picture shows. */
function keptInSight({ x, y, scale }: Camera, bounds: Area, canvas: Size): Camera {
  const keep = 40;
  return {
    scale,
    x: clamp(x, keep - (bounds.x + bounds.width) * scale, canvas.width - keep - bounds.x * scale),
    y: clamp(y, keep - (bounds.y + bounds.height) * scale, canvas.height - keep - bounds.y * scale),
  };
}

/** A zoom outlasts the tuning of a width, but means nothing on another mip level or view. */
function isAlike(a: Area, b: Area): boolean {
  return Math.abs(a.width - b.width) <= a.width / 8 && Math.abs(a.height - b.height) <= a.height / 8;
}

interface Steering {
  camera: Camera;
  fit: () => void;
  actualSize: () => void;
  step: (direction: 1 | -1) => void;
  handlers: HTMLAttributes<HTMLCanvasElement>;
}

const steps = [1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

/** Pans and zooms by wheel, drag and pinch. Until the user steers, the picture stays fitted. */
export function useCamera(bounds: Area, canvas: Size): Steering {
  const [steered, setSteered] = useState<{ camera: Camera; over: Area }>();
  const home = fitted(bounds, canvas);
  const cameraOf = (state: typeof steered): Camera =>
    state && isAlike(state.over, bounds) ? keptInSight(state.camera, bounds, canvas) : home;
  const camera = cameraOf(steered);
  const pointers = useRef(new Map<number, { x: number; y: number }>()).current;

  const steer = (change: (from: Camera) => Camera): void => setSteered((from) => ({ camera: change(cameraOf(from)), over: bounds }));
  const zoom = (by: number, x: number, y: number): void =>
    steer((from) => {
      const scale = clamp(from.scale * by, Math.min(home.scale, 1) / 2, 64);
      return { scale, x: x - ((x - from.x) * scale) / from.scale, y: y - ((y - from.y) * scale) / from.scale };
    });
  const pointOf = (event: MouseEvent): { x: number; y: number } => ({
    x: event.offsetX * devicePixelRatio,
    y: event.offsetY * devicePixelRatio,
  });
  const fit = (): void => setSteered(undefined);
  return {
    camera,
    fit,
    actualSize: () => steer(() => centred(bounds, canvas, 1)),
    step(direction) {
      const next = direction > 0 ? steps.find((s) => s > camera.scale * 1.01) : steps.findLast((s) => s < camera.scale * 0.99);
      if (next) zoom(next / camera.scale, canvas.width / 2, canvas.height / 2);
    },
    handlers: {
      onDblClick: fit,
      onWheel(event) {
        event.preventDefault();
        const { x, y } = pointOf(event);
        zoom(2 ** (-clamp(event.deltaY * (event.ctrlKey ? 4 : 1), -120, 120) / 300), x, y);
      },
      onPointerDown(event) {
        event.currentTarget.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, pointOf(event));
      },
      onLostPointerCapture: (event) => pointers.delete(event.pointerId),
      onPointerMove(event) {
        const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
        if (!from) return;
        pointers.set(event.pointerId, to);
        const other = [...pointers.values()].find((point) => point !== to);
        if (other)
          zoom(Math.hypot(to.x - other.x, to.y - other.y) / (Math.hypot(from.x - other.x, from.y - other.y) || 1), other.x, other.y);
        else steer((c) => ({ ...c, x: c.x + to.x - from.x, y: c.y + to.y - from.y }));
      },
    },
  };
}
