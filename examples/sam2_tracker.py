"""SAM 2.1 (Ravi et al., 2024) as a tracker, with its mask as a layer. The first run downloads the weights.

pip install torch transformers
tracklens --plugin examples/sam2_tracker.py
"""

from functools import cache

import cv2
import numpy as np
import torch
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

import tracking
from tracking.geometry import Box, Frame

SIDE = 1024
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@cache
def network() -> Sam2VideoModel:
    """Loaded once in each process. It is not on `self`, so no checkpoint holds it."""
    return Sam2VideoModel.from_pretrained("facebook/sam2.1-hiera-tiny").to(DEVICE).eval()


class Sam2(tracking.Tracker[tracking.Parameters]):
    """Segments the target with a memory of recent frames, and reports the box around its mask."""

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> tracking.Step:
        self.memory = Sam2VideoInferenceSession(inference_device=DEVICE, dtype=torch.float32)
        corners = np.array([(box.x, box.y), (box.x + box.w, box.y + box.h)]) * SIDE / frame.shape[1::-1]
        prompt = {"point_coords": torch.tensor(corners[None, None]).float(), "point_labels": torch.tensor([[[2, 3]]])}
        self.memory.add_point_inputs(self.memory.obj_id_to_idx(0), self.index, prompt)
        self.memory.obj_with_new_inputs = [0]
        self.advance(frame, random)
        return tracking.Step(box)

    @torch.inference_mode()
    def advance(self, frame: Frame, random: np.random.Generator) -> tracking.Step:
        pixels = (cv2.resize(frame, (SIDE, SIDE)) / 255 - MEAN) / DEVIATION
        found = network()(self.memory, self.index, torch.from_numpy(pixels).permute(2, 0, 1).float())
        self.forget()
        mask = cv2.resize(found.pred_masks[0, 0].cpu().numpy(), frame.shape[1::-1]) > 0
        self.show("mask", mask)
        self.show("area", mask.sum())
        return tracking.Step(Box(*cv2.boundingRect(mask.view(np.uint8))), found.object_score_logits.sigmoid().item())

    def forget(self) -> None:
        """Drop what the network will not read again. The library would keep every frame."""
        self.memory.processed_frames.clear()
        self.memory.cache.clear_all()
        outputs = self.memory.output_dict_per_obj[0]["non_cond_frame_outputs"]
        outputs.get(self.index, {}).pop("high_res_masks", None)
        outputs.pop(self.index - network().config.max_object_pointers_in_encoder, None)


tracking.register("sam2", Sam2, title="SAM 2.1")
