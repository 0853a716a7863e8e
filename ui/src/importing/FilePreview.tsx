import type { FileSummary, LeftOutLines } from "../backend/types";
import { Fold } from "../parts/Fold";
import { Messages } from "../review/Messages";
import { count } from "../wording";
import { fileName } from "./files";

const MOST_LINES = 100;

/** What one file holds, and what would be left out of it. */
export function FilePreview({ file, showsSamples }: { file: FileSummary; showsSamples: boolean }) {
  const { path, sentence, samples, skipped, broken } = file;
  return (
    <section className="stack tight" aria-label={fileName(path)}>
      <div className="row wrap"><strong title={path}><bdi>{fileName(path)}</bdi></strong><span className="soft">{sentence}</span></div>
      {samples.length > 0 && (
        <Fold title="How it begins" used={showsSamples}>
          <div className="samples scroll" tabIndex={0}>
            {samples.map(({ name, messages }, index) => (
              <div key={index} className="stack tight">
                <h3 className="clip"><bdi>{name ?? `Conversation ${index + 1}`}</bdi></h3>
                <Messages messages={messages} />
              </div>
            ))}
          </div>
        </Fold>
      )}
      <LeftOut title={`${count(skipped.count, "item")} skipped`} leftOut={skipped} />
      <LeftOut title={count(broken.count, "broken line")} leftOut={broken} />
    </section>
  );
}

function LeftOut({ title, leftOut }: { title: string; leftOut: LeftOutLines }) {
  const shown = leftOut.lines.slice(0, MOST_LINES);
  return leftOut.count > 0 && (
    <Fold title={title} about={shown[0]?.reason}>
      <ul className="left-out scroll soft" tabIndex={0}>
        {shown.map(({ line, reason }, index) => <li key={index} className="prose">{line !== null && `Line ${line}: `}{reason}</li>)}
        {leftOut.count > shown.length && <li>and {(leftOut.count - shown.length).toLocaleString("en-GB")} more</li>}
      </ul>
    </Fold>
  );
}
