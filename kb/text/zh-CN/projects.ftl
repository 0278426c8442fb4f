### Simplified Chinese, model-translated. 由模型翻译。
### Written by `npm run translations`: see docs/languages.md. Each comment is the fingerprint of the English.

# cq6668
step-pixi-declare-cuda = 在 pixi.toml 中声明 CUDA
    .detail = 不声明的话，pixi 会安装 CPU 版本。请在“platforms”列表里把 { $platform } 换成“{ $entry }”。如果你的 pixi 不接受这种写法，就改为在 [system-requirements] 下写上“{ $cuda }”。
# 7lglp8
step-pixi-gpu-build = 让 pixi 安装 GPU 版本
# 20dyy2
step-pixi-wheels = 在 pixi.toml 中指定新版本
    .detail = 把所有依赖 torch 的软件包从 [dependencies] 移到 [pypi-dependencies]。把 torch 及其配套包从这两处删掉，在 [pypi-dependencies] 下把以下内容每个写一行，然后运行“pixi install”：{ $lines }
