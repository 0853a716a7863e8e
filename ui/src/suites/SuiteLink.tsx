import { ClipboardList } from "lucide-react";
import type { RecentSuite } from "../backend/types";

export function SuiteLink({ suite, onClick }: { suite: RecentSuite; onClick: () => void }) {
  return (
    <button type="button" className="suite-link" onClick={onClick}>
      <ClipboardList size={18} className="soft" aria-hidden />
      <span className="grow">
        <strong className="clip"><bdi>{suite.name}</bdi></strong>
        <span className="faint clip">{suite.path}</span>
      </span>
    </button>
  );
}
