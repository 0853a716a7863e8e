import { call } from "../backend/bridge";
import type { ReadOptions } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Spinner } from "../parts/Placeholder";
import { NO_REDACTION } from "../redaction/RedactionFields";
import { FilePreview } from "./FilePreview";
import { ReadingFields } from "./ReadingFields";

interface FileReadingProps {
  path: string;
  value: ReadOptions;
  onChange: (value: ReadOptions) => void;
}

/** An import's preview and choice of columns, for a file that is read for another purpose. That purpose reports any failure. */
export function FileReading({ path, value, onChange }: FileReadingProps) {
  const preview = useQuery([path, value], () => call("preview_import", { request: { paths: [path], reading: value, skip_broken: false, redaction: NO_REDACTION } }));
  const files = preview.data?.files ?? [];
  return (
    <>
      {!preview.data && !preview.failure && <p className="row faint"><Spinner />Reading…</p>}
      {files.map((file) => <FilePreview key={file.path} file={file} showsSamples={false} />)}
      <ReadingFields value={value} onChange={onChange} files={files} />
    </>
  );
}
