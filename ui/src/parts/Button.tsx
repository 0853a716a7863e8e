import type { LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes } from "react";

type Native = ButtonHTMLAttributes<HTMLButtonElement>;

interface ButtonProps extends Native {
  kind?: "primary" | "quiet" | "destructive";
  large?: boolean;
  icon?: LucideIcon;
}

export function Button({ kind, large, icon: Icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={["button", kind, large && "large"].filter(Boolean).join(" ")} {...rest}>
      {Icon && <Icon size={15} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ icon: Icon, label, ...rest }: Native & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="button icon" aria-label={label} title={label} {...rest}>
      <Icon size={16} aria-hidden />
    </button>
  );
}

interface SegmentsProps<T> {
  label: string;
  options: readonly (readonly [value: T, label: string])[];
  value: T;
  onChange: (value: T) => void;
}

/** A choice between a few views, all in sight. */
export function Segments<T>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}
