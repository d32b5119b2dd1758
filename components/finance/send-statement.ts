import { here } from "@/components/ui/navigation";
import type { Question } from "@/lib/sources/statements/problems";

export interface Progress {
  stage: string;
  share: number;
}

/** One line of the upload route's answer. */
export interface UploadMessage {
  progress?: Progress;
  runId?: string;
  error?: { message: string; question?: Question };
}

const LOST: UploadMessage = {
  error: { message: "The upload did not finish. Check that you are connected and signed in, and try again." },
};

function lastMessage({ responseText }: XMLHttpRequest): UploadMessage {
  try {
    return JSON.parse(responseText.split("\n").at(-2) ?? "") as UploadMessage;
  } catch {
    return {};
  }
}

/** Uploads a statement for a dry run. Unlike `fetch`, XMLHttpRequest tells how much has been sent. */
export function sendStatement(
  file: File,
  options: object,
  onProgress: (progress: Progress) => void,
): Promise<UploadMessage> {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => onProgress({ stage: "Uploading", share: loaded / (total || 1) });
    request.onprogress = () => {
      const { progress } = lastMessage(request);
      if (progress) onProgress(progress);
    };
    request.onloadend = () => {
      const last = lastMessage(request);
      resolve(last.runId || last.error ? last : LOST);
    };
    request.open("POST", here(`/finance/upload?${new URLSearchParams({ options: JSON.stringify(options) })}`));
    request.setRequestHeader("content-type", "application/octet-stream");
    request.send(file);
  });
}
