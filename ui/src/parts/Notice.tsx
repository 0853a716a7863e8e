import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { focusableWhenScrolling } from "./scrolling";

const ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof ICONS;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "info", title, actions, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon size={16} aria-hidden />
      <div className="grow">
        {title && <h3>{title}</h3>}
        {children && <div ref={focusableWhenScrolling} className="prose">{children}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
