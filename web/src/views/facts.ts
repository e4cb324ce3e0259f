import type { Facts, Media, Sound } from "../lib/types";

const rounded = (value: number): number => Number(value.toFixed(3));

function soundFacts(sound?: Sound): Facts {
  return { rate: sound?.rate ?? "", channels: sound?.channels ?? "", samples: sound?.length ?? "", loops: sound?.loops.length || "" };
}

/** Returns the facts of what is shown, which replace those of the file's default. An empty one takes that fact away. */
export function factsOf(media: Media): Facts {
  switch (media.kind) {
    case "image":
      return { width: media.bounds.width, height: media.bounds.height, frames: media.frames.length };
    case "sound":
      return { width: "", height: "", frames: "", fps: "", ...soundFacts(media), seconds: rounded(media.length / media.rate) };
    case "movie": {
      const { width, height, times, seconds, fps } = media;
      return { width, height, frames: times.length, fps: fps ? rounded(fps) : "", ...soundFacts(media.sound), seconds: rounded(seconds) };
    }
    default:
      return {};
  }
}
