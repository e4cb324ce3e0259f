import type { JSX } from "preact";
import { plain, reasonOf } from "../lib/messages";
import { Dialog } from "../shell/Dialog";
import { notice, refusal, type Refusal } from "./actions";
import { dropHint } from "./drop";
import { WaysOut } from "./WaysOut";

export function Notice(): JSX.Element {
  const { text, busy, action } = dropHint.value ? { text: dropHint.value, busy: false, action: undefined } : (notice.value ?? {});
  return (
    <div class="notices" role="status">
      {text && (
        <div class="notice" data-busy={busy || undefined}>
          <span>{text}</span>
          {action && (
            <button class="link" onClick={action[1]}>
              {action[0]}
            </button>
          )}
        </div>
      )}
    </div>
  );
}

function Refused({ title, message, format, set, several, retry }: Refusal): JSX.Element {
  const close = (): void => void (refusal.value = undefined);
  const again: Refusal["retry"] = (change) => {
    close();
    retry?.(change);
  };
  return (
    <Dialog class="refusal" title={title} onClose={close}>
      <p class="message">{several ? plain(message) : reasonOf(message)}</p>
      <div class="actions">
        {retry && <WaysOut message={message} format={format} set={set} onChoose={(to) => again({ set: to })} />}
        {retry && message.includes("--raw") && (
          <button class="button" value="raw" onClick={() => again({ raw: true })}>
            Put in as it is
          </button>
        )}
        <button class="button" value="cancel" onClick={close}>
          Cancel
        </button>
      </div>
    </Dialog>
  );
}

export function RefusalDialog(): JSX.Element | null {
  return refusal.value ? <Refused key={refusal.value} {...refusal.value} /> : null;
}
